package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Members;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a record of each element of a list. */
public final class Split extends BuiltIn<Split.Config> {
    /** The config of a {@code split} stage. */
    public record Config(
            @Setting(doc = "The list. An empty one gives no records, and anything else is an error.", fallback = "/")
            FieldPath field,

            @Setting(
                    doc =
                            "Whether each record is its parent with the element in the list's place, rather than the element alone.",
                    fallback = "false")
            boolean keepParent,

            @Setting(
                    doc = "With keepParent, the path of the element. Left out, it takes the list's place.",
                    optional = true)
            @Nullable
            FieldPath into,

            @Setting(doc = "With into, whether each record also has the whole list.", fallback = "false")
            boolean keepList,

            @Setting(doc = "With keepParent, the path for the element's index, or its key in a map.", optional = true)
            @Nullable
            FieldPath nameInto,

            @Setting(
                    doc = "Whether the field may also be a map, which gives a record for each value.",
                    fallback = "false")
            boolean maps) {
        public Config {
            field.requireSingle();
            Stream.of(into, nameInto).filter(Objects::nonNull).forEach(FieldPath::requireSingle);
            if (!keepParent && (into != null || nameInto != null)) {
                throw new IllegalArgumentException("into and nameInto are paths in the parent. Add keepParent: true.");
            }
            if (keepList && (into == null || into.equals(field))) {
                throw new IllegalArgumentException("keepList needs another path for the element. Give one as into.");
            }
            if (nameInto != null && nameInto.holds((into == null ? field : into).toString())) {
                throw new IllegalArgumentException("nameInto would replace the element. Choose another path.");
            }
        }
    }

    public Split() {
        super(
                "split",
                Config.class,
                "Makes a record of each element of a list. Each keeps its parent's sequence and attributes.");
    }

    static RecordFault notAList(Config config) {
        return new RecordFault(
                "NOT_A_LIST",
                config.field() + " is missing or not a list" + (config.maps() ? " or a map" : "")
                        + ". Guard the stage with 'when' if such records should pass.");
    }

    @Override
    public Stage create(Config config, Route route) {
        if (config.maps() || config.into() != null || config.nameInto() != null) {
            return new Pivot(config, route);
        }
        FlowRecord child = new FlowRecord(route);
        Members elements = new Members();
        FieldPath place = config.keepParent() ? config.field() : FieldPath.ROOT;
        return (record, out) -> {
            Fields parent = record.fields();
            Document document = parent.document();
            byte[] json = parent.json().array();
            if (!document.find(config.field()) || json[document.start()] != '[') {
                throw notAList(config);
            }
            int before = config.keepParent() ? document.start() : 0;
            int after = config.keepParent() ? document.end() : parent.json().length();
            elements.wrap(json, document.start());
            Map<String, Map<String, String>> around =
                    config.keepParent() && !parent.notes().isEmpty() ? parent.notesOutside(config.field()) : Map.of();
            for (int i = 0; elements.next(); i++) {
                Fields fields = child.derive(record, i);
                fields.rebuild()
                        .append(json, 0, before)
                        .append(json, elements.valueStart(), elements.valueEnd())
                        .append(json, after, parent.json().length());
                if (!parent.notes().isEmpty()) {
                    around.forEach((path, notes) -> fields.notes().put(path, new LinkedHashMap<>(notes)));
                    fields.notes().putAll(parent.notesBelow(config.field().child(i), place));
                }
                out.emitDerived(child);
            }
        };
    }
}
