package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import org.jspecify.annotations.Nullable;

/** Fails every record. */
public final class Fail extends BuiltIn<Fail.Config> {
    private static final String MESSAGE =
            "The record reached a fail stage. Check the stage's 'when' and 'lane' if it should have passed.";

    /** The config of a {@code fail} stage. */
    public record Config(
            @Setting(doc = "A template for the error record's message.", optional = true) @Nullable
            Expression message) {}

    public Fail() {
        super("fail", Config.class, "Makes each record that reaches it an error record.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Evaluator message = config.message() == null ? null : config.message().compile();
        return (record, out) -> {
            throw new RecordFault(
                    "SENT_TO_ERROR",
                    message == null ? MESSAGE : message.evaluate(record).string());
        };
    }
}
