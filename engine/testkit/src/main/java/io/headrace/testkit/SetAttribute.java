package io.headrace.testkit;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.Route;

/** The one stage that {@link TargetSuite} needs, so that the suite runs without the plugin of built-in stages. */
final class SetAttribute extends Described<SetAttribute.Config> implements StageType<SetAttribute.Config> {
    /** The config of a {@code set-attribute} stage. */
    public record Config(
            @Setting(doc = "The attribute's name.") String name,
            @Setting(doc = "Its value.") String value) {}

    SetAttribute() {
        super("set-attribute", Config.class, "Gives each record one attribute.");
    }

    @Override
    public Stage create(Config config, Route route) {
        return (record, out) -> {
            record.attributes().put(config.name(), config.value());
            out.emit(record);
        };
    }
}
