package io.headrace.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.HeadraceException;
import io.headrace.kit.IoErrors;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses a file into YAML nodes, which keep their lines. */
final class YamlFile {
    private YamlFile() {}

    /** The file's one document. An empty file is an empty section. */
    static Node parse(Path file, Findings findings) {
        return parse(text(file, findings), file, findings);
    }

    static Node parse(String text, Path file, Findings findings) {
        // The parser's limits are for strangers' input. A file of test cases may be large, and may use one anchor in
        // every case.
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setMaxAliasesForCollections(Integer.MAX_VALUE)
                .setLabel(file.toString())
                .setSchema(new CoreSchema())
                .build();
        try {
            return new Compose(settings).composeString(text).orElseGet(YamlFile::emptySection);
        } catch (MarkedYamlEngineException e) {
            int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
            if (e.getProblem().contains("another document")) {
                findings.add(
                        file,
                        line,
                        "a second YAML document starts here. Remove the ---, or put it in a file of its own.");
                throw findings.failure();
            }
            String context = e.getContextMark()
                    .map(mark -> " (" + e.getContext() + " from line " + (mark.getLine() + 1) + ")")
                    .orElse("");
            findings.add(
                    file,
                    line,
                    "this is not valid YAML: " + e.getProblem().strip() + context
                            + ". Indent with ordinary spaces, and put values that hold ': ', '#', '*' or braces in quotes.");
        } catch (YamlEngineException e) {
            findings.add(file, 1, "this is not valid YAML: " + e.getMessage() + ". Save the file as plain text.");
        }
        throw findings.failure();
    }

    static boolean isEmpty(Node node) {
        return node.getTag().equals(Tag.NULL);
    }

    /** A value as an expression. A bare number, switch or null keeps its type, and a block of lines loses its last newline. */
    static String asExpression(ScalarNode node) {
        String text = node.getValue();
        if (isEmpty(node)) {
            return "${null}";
        }
        boolean typed = node.isPlain() && text.matches("true|false|-?(0|[1-9]\\d{0,17})(\\.\\d+)?");
        return typed ? "${" + text + "}" : text.endsWith("}\n") ? text.stripTrailing() : text;
    }

    static Node emptySection() {
        return new MappingNode(Tag.MAP, List.of(), FlowStyle.AUTO);
    }

    private static String text(Path file, Findings findings) {
        try (InputStream in = Utf8Input.of(Files.newInputStream(file), UTF_8)) {
            byte[] bytes = in.readAllBytes();
            UnsafeBuffer view = new UnsafeBuffer(bytes);
            try {
                SyntaxFault.requireUtf8(view, 0, bytes.length);
            } catch (SyntaxFault fault) {
                throw fault.located(view, 0, 1);
            }
            int start = Lines.withoutBom(view, 0, bytes.length);
            return new String(bytes, start, bytes.length - start, UTF_8);
        } catch (HeadraceException e) {
            findings.add(file, (int) e.line(), e.getMessage());
            throw findings.failure();
        } catch (IOException e) {
            throw new ConfigException(List.of("headrace: cannot read the config: " + IoErrors.describe(e)));
        }
    }
}
