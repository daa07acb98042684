package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.PatternEditor;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.EvaluatedFor;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Subject;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Removes fields. */
public final class Remove extends BuiltIn<Remove.Config> {
    /** The config of a {@code remove} stage. */
    public record Config(
            @Setting(doc = "Paths or patterns of the fields to remove, in order.")
            List<FieldPath> fields,

            @Setting(doc = "True for those of the fields to remove. It may use the f: functions.", optional = true)
            @EvaluatedFor(Subject.FIELD)
            @Nullable
            Condition where) {
        public Config {
            requireBelowRoot(fields);
        }
    }

    public Remove() {
        super("remove", Config.class, "Removes fields. One that is missing is passed over.");
    }

    @Override
    public Stage create(Config config, Route route) {
        if (config.where() == null) {
            return inTurn(config.fields().stream().map(Remove::removing).toList());
        }
        Evaluator where = config.where().compile(Subject.FIELD);
        return (record, out) -> {
            FieldTree tree = new FieldTree(record.fields());
            Set<FieldNode> chosen = tree.matching(config.fields());
            chosen.removeIf(field -> !where.test(record, field));
            chosen.forEach(FieldNode::remove);
            tree.store();
            out.emit(record);
        };
    }

    private static Consumer<Fields> removing(FieldPath path) {
        if (!path.isPattern()) {
            return fields -> fields.remove(path);
        }
        PatternEditor editor = new PatternEditor(path);
        return fields -> editor.removeIf(fields, field -> true);
    }
}
