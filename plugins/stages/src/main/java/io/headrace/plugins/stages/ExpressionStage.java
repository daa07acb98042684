package io.headrace.plugins.stages;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.EvaluatedFor;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Sets fields, then attributes, then field attributes. */
public final class ExpressionStage extends BuiltIn<ExpressionStage.Config> {
    /** StreamSets' codes for a failed expression, and for an attribute of a field that is not there. */
    private static final String FAILED = "EXPR_03";

    private static final String NO_FIELD = "EXPR_05";

    /** The config of an {@code expression} stage. */
    public record Config(
            @Setting(doc = "Fields to set, by path. Missing parents are made.") @EvaluatedFor(Subject.NEW_FIELD)
            Map<FieldPath, Expression> fields,

            @Setting(doc = "Attributes to set, by name. Null leaves one unset.")
            Map<AttributeName, Expression> attributes,

            @Setting(doc = "Field attributes to set, by path and then by name.")
            Map<FieldPath, Map<String, Expression>> fieldAttributes) {
        public Config {
            fields.keySet().forEach(FieldPath::requireSingle);
            fieldAttributes.forEach((path, named) -> {
                path.requireSingle();
                if (named.keySet().stream().anyMatch(name -> name.isEmpty() || name.contains("\n"))) {
                    throw new IllegalArgumentException(
                            "an attribute of " + path + " has no usable name. Give it one, on one line.");
                }
            });
        }
    }

    public ExpressionStage() {
        super(
                "expression",
                Config.class,
                "Sets fields, then attributes, then field attributes, in order. Each sees those before it.");
    }

    @Override
    public Stage create(Config config, Route route) {
        List<Consumer<FlowRecord>> steps = new ArrayList<>();
        config.fields()
                .forEach((path, expression) -> steps.add(step(
                        expression.compile(Subject.NEW_FIELD).forNewField(nameOf(path)),
                        (record, value) -> record.fields().set(path, value))));
        config.attributes()
                .forEach((name, expression) -> steps.add(step(
                        expression.compile(),
                        (record, value) -> record.attributes().set(name, value))));
        config.fieldAttributes()
                .forEach((path, named) ->
                        named.forEach((name, expression) -> steps.add(step(expression.compile(), (record, value) -> {
                            if (!record.fields().document().find(path)) {
                                throw new RecordFault(
                                        NO_FIELD,
                                        "There is no field " + path + " to give the attribute " + Names.quote(name)
                                                + ". Set the field first.");
                            }
                            record.fields().setAttribute(path, name, value.isNull() ? null : value.string());
                        }))));
        return (record, out) -> {
            try {
                for (int i = 0; i < steps.size(); i++) {
                    steps.get(i).accept(record);
                }
            } catch (RecordFault fault) {
                throw fault.code().equals(RecordFault.EVALUATION) ? new RecordFault(FAILED, fault.getMessage()) : fault;
            }
            out.emit(record);
        };
    }

    /** The last key in a path, since an element has the name of its list. */
    private static String nameOf(FieldPath path) {
        for (int level = path.depth() - 1; level >= 0; level--) {
            String key = path.step(level).key();
            if (key != null) {
                return key;
            }
        }
        return "";
    }

    private static Consumer<FlowRecord> step(Evaluator evaluator, BiConsumer<FlowRecord, Value> store) {
        return record -> store.accept(record, evaluator.evaluate(record));
    }
}
