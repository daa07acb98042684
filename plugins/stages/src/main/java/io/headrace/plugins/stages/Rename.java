package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Moves fields to other paths. */
public final class Rename extends BuiltIn<Rename.Config> {
    /** The config of a {@code rename} stage. */
    public record Config(
            @Setting(doc = "New paths by old ones, applied in order. Either may be /, the whole value.")
            Map<FieldPath, FieldPath> fields,

            @Setting(doc = "Whether a field at the new path is replaced. Otherwise it is an error.", fallback = "false")
            boolean overwrite,

            @Setting(
                    doc =
                            "New paths by regular expressions over whole paths, with $1 for a group. Applied after fields.")
            Map<Pattern, String> matching,

            @Setting(
                    doc = "What happens to a record in which an entry of fields or matching matches nothing.",
                    fallback = "pass")
            OnMissing onMissing,

            @Setting(
                    doc =
                            "Whether a map is merged into the map at the new path, and a list appended to the list there.",
                    fallback = "false")
            boolean merge) {
        public Config {
            if (matching.isEmpty()) {
                requireFields(fields.keySet());
            }
            fields.keySet().forEach(FieldPath::requireSingle);
            fields.values().forEach(FieldPath::requireSingle);
            matching.forEach(MatchingRenamer::check);
        }
    }

    public Rename() {
        super("rename", Config.class, "Moves fields to other paths. By default, one that is missing is passed over.");
    }

    @Override
    public Stage create(Config config, Route route) {
        List<Map.Entry<FieldPath, FieldPath>> moves =
                List.copyOf(config.fields().entrySet());
        Mover mover = new Mover(config);
        MatchingRenamer matching = config.matching().isEmpty() ? null : new MatchingRenamer(config, mover);
        return (record, out) -> {
            boolean isChange = record.attributes().isChange();
            for (int i = 0; i < moves.size(); i++) {
                FieldPath from = moves.get(i).getKey();
                FieldPath to = moves.get(i).getValue();
                if (isChange) {
                    record.noteRenaming(from, to); // Even if the field is missing, the old row may have it.
                }
                mover.move(record.fields(), from, to);
            }
            if (matching != null) {
                matching.rename(record);
            }
            out.emit(record);
        };
    }
}
