package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Evaluator;
import java.util.Optional;

/** Drops the records that fail a condition. */
public final class Filter extends BuiltIn<Filter.Config> {
    /** The config of a {@code filter} stage. */
    public record Config(
            @Setting(doc = "True for the records that go on.")
            Condition keep) {}

    public Filter() {
        super("filter", Config.class, "Drops the records that fail a condition.");
    }

    @Override
    public Optional<String> selection(Config config) {
        return Optional.of(config.keep().expression().toString());
    }

    @Override
    public Stage create(Config config, Route route) {
        Evaluator keep = config.keep().compile();
        return (record, out) -> {
            if (keep.test(record)) {
                out.emit(record);
            }
        };
    }
}
