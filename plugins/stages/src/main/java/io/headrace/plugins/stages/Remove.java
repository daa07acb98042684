package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.PatternEditor;
import java.util.List;
import java.util.function.Consumer;

/** Removes fields. */
public final class Remove extends BuiltIn<Remove.Config> {
    /** The config of a {@code remove} stage. */
    public record Config(
            @Setting(doc = "Paths or patterns of the fields to remove, in order.")
            List<FieldPath> fields) {
        public Config {
            requireBelowRoot(fields);
        }
    }

    public Remove() {
        super("remove", Config.class, "Removes fields. One that is missing is passed over.");
    }

    @Override
    public Stage create(Config config, Route route) {
        return inTurn(config.fields().stream().map(Remove::removing).toList());
    }

    private static Consumer<Fields> removing(FieldPath path) {
        if (!path.isPattern()) {
            return fields -> fields.remove(path);
        }
        PatternEditor editor = new PatternEditor(path);
        return fields -> editor.removeIf(fields, field -> true);
    }
}
