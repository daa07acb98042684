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
            boolean keepParent) {
        public Config {
            field.requireSingle();
        }
    }

    public Split() {
        super(
                "split",
                Config.class,
                "Makes a record of each element of a list. Each keeps its parent's sequence and attributes.");
    }

    @Override
    public Stage create(Config config, Route route) {
        FlowRecord child = new FlowRecord(route);
        Members elements = new Members();
        FieldPath place = config.keepParent() ? config.field() : FieldPath.ROOT;
        return (record, out) -> {
            Fields parent = record.fields();
            Document document = parent.document();
            byte[] json = parent.json().array();
            if (!document.find(config.field()) || json[document.start()] != '[') {
                throw new RecordFault(
                        "NOT_A_LIST",
                        config.field()
                                + " is missing or not a list. Guard the stage with 'when' if such records should pass.");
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
