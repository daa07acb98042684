package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import java.util.List;
import java.util.Map;

/** Moves fields to other paths. */
public final class Rename extends BuiltIn<Rename.Config> {
    /** The config of a {@code rename} stage. */
    public record Config(
            @Setting(doc = "New paths by old ones, applied in order.")
            Map<FieldPath, FieldPath> fields,

            @Setting(doc = "Whether a field at the new path is replaced. Otherwise it is an error.", fallback = "false")
            boolean overwrite) {
        public Config {
            requireBelowRoot(fields.keySet());
            fields.keySet().forEach(FieldPath::requireSingle);
            fields.values().forEach(FieldPath::requireSingle);
        }
    }

    public Rename() {
        super("rename", Config.class, "Moves fields to other paths. One that is missing is passed over.");
    }

    @Override
    public Stage create(Config config, Route route) {
        List<Map.Entry<FieldPath, FieldPath>> moves =
                List.copyOf(config.fields().entrySet());
        return (record, out) -> {
            boolean isChange = record.attributes().isChange();
            for (int i = 0; i < moves.size(); i++) {
                FieldPath from = moves.get(i).getKey();
                FieldPath to = moves.get(i).getValue();
                if (isChange) {
                    record.noteRenaming(from, to); // Even if the field is missing, the old row may have it.
                }
                rename(record, from, to, config.overwrite());
            }
            out.emit(record);
        };
    }

    private static void rename(FlowRecord record, FieldPath from, FieldPath to, boolean overwrite) {
        Document document = record.fields().document();
        if (!document.find(from)) {
            return;
        }
        if (!overwrite && !from.holds(to.toString()) && document.find(to)) {
            throw new RecordFault(
                    "FIELD_EXISTS",
                    "Cannot rename " + from + ", because " + to + " exists. Remove it first, or set overwrite: true.");
        }
        record.fields().move(from, to);
    }
}
