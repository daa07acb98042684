package io.headrace.server.config;

import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonSpan;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.StreamDataWriter;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Turns YAML into JSON and back. Members keep their order, and numbers keep their digits. */
public final class YamlJson {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

    private YamlJson() {}

    /** Containers from this depth on are written on one line. */
    public static String toYaml(JsonSpan json, int flowDepth) {
        StringWriter yaml = new StringWriter();
        DumpSettings settings = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setSplitLines(false)
                .setIndicatorIndent(0)
                .build();
        new Dump(settings).dumpNode(toNode(json, flowDepth), new StreamDataWriter() {
            @Override
            public void write(String text) {
                yaml.write(text);
            }

            @Override
            public void write(String text, int offset, int length) {
                yaml.write(text, offset, length);
            }
        });
        return yaml.toString();
    }

    static JsonSpan toJson(Node node, String key, Findings findings) {
        return JsonSpan.of(append(node, key, findings, new TextBuffer()).toString());
    }

    private static TextBuffer append(Node node, String key, Findings findings, TextBuffer json) {
        if (node.isRecursive()) {
            findings.add(node, key, "this holds an alias of itself. Write the value out.");
            return json.append("null");
        }
        int start = json.length() + 1;
        if (node instanceof SequenceNode list) {
            json.append('[');
            list.getValue().forEach(each -> append(each, key, findings, Trees.separate(json, start)));
            return json.append(']');
        }
        if (node instanceof MappingNode map) {
            json.append('{');
            for (NodeTuple entry : map.getValue()) {
                if (entry.getKeyNode() instanceof ScalarNode name) {
                    append(
                            entry.getValueNode(),
                            key,
                            findings,
                            JsonText.quote(name.getValue(), Trees.separate(json, start))
                                    .append(':'));
                } else {
                    findings.add(
                            entry.getKeyNode(),
                            key,
                            "a key must be plain text. Put values that hold braces in quotes.");
                }
            }
            return json.append('}');
        }
        String text = ((ScalarNode) node).getValue();
        boolean isNumber = node.getTag().equals(Tag.INT) || node.getTag().equals(Tag.FLOAT);
        if (isNumber && NUMBER.matcher(text).matches()) {
            return json.append(text);
        }
        if (isNumber) {
            findings.add(
                    node,
                    key,
                    text + " could be a number or text. Put it in quotes, or write the number as JSON does.");
        }
        return YamlFile.isEmpty(node)
                ? json.append("null")
                : node.getTag().equals(Tag.BOOL)
                        ? json.append(text.toLowerCase(Locale.ROOT))
                        : JsonText.quote(text, json);
    }

    private static Node toNode(JsonSpan json, int flowDepth) {
        FlowStyle style = flowDepth > 0 ? FlowStyle.BLOCK : FlowStyle.FLOW;
        if (json.isMap()) {
            List<NodeTuple> entries = new ArrayList<>();
            json.forEachMember((name, value) -> entries.add(new NodeTuple(text(name), toNode(value, flowDepth - 1))));
            return new MappingNode(Tag.MAP, entries, style);
        }
        if (json.isList()) {
            List<Node> elements = new ArrayList<>();
            json.forEachElement(each -> elements.add(toNode(each, flowDepth - 1)));
            return new SequenceNode(Tag.SEQ, elements, style);
        }
        if (json.isText()) {
            return text(json.text());
        }
        Tag tag = json.isNull()
                ? Tag.NULL
                : json.isBoolean() ? Tag.BOOL : json.source().matches("-?\\d+") ? Tag.INT : Tag.FLOAT;
        return new ScalarNode(tag, json.source(), ScalarStyle.PLAIN);
    }

    /** In double quotes, every character has an escape and no line break is folded. */
    private static Node text(String text) {
        return new ScalarNode(
                Tag.STR,
                text,
                text.matches("[\\p{L}/_][-\\p{L}\\d/_. ]*") ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
    }
}
