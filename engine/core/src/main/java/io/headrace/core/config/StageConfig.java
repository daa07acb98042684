package io.headrace.core.config;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Condition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One entry of a flow's {@code stages}. */
public record StageConfig(
        @Setting(
                doc =
                        "Its name in paths and errors. Left out, it is the type, with a number such as -2 if that name is taken.",
                optional = true)
        @Nullable
        String id,

        @Setting(doc = LABEL, optional = true) @Nullable String label,
        @Setting(doc = LANE) List<String> lane,
        @Setting(doc = WHEN, optional = true) @Nullable Condition when,
        @Setting(doc = ON_ERROR, optional = true) @Nullable OnError onError,
        @Setting(doc = REQUIRED) List<FieldPath> requiredFields,
        @Setting(doc = PRECONDITIONS) List<Condition> preconditions,
        Component<StageType<?>> component)
        implements StepConfig {
    public StageConfig {
        requiredFields.forEach(FieldPath::requireSingle);
    }

    public StageType.Needs needs() {
        return needs(component.type());
    }

    private <C> StageType.Needs needs(StageType<C> type) {
        return type.needs(type.configType().cast(component.config()));
    }

    public Optional<StateSpec> state() {
        return state(component.type());
    }

    private <C> Optional<StateSpec> state(StageType<C> type) {
        return type.state(type.configType().cast(component.config()));
    }

    public StageType.Lanes lanes() {
        return lanes(component.type());
    }

    private <C> StageType.Lanes lanes(StageType<C> type) {
        return type.lanes(type.configType().cast(component.config()));
    }

    public boolean onlyComputes() {
        return onlyComputes(component.type());
    }

    private <C> boolean onlyComputes(StageType<C> type) {
        return type.onlyComputes(type.configType().cast(component.config()));
    }

    public Optional<String> selection() {
        return selection(component.type());
    }

    private <C> Optional<String> selection(StageType<C> type) {
        return type.selection(type.configType().cast(component.config()));
    }

    public Stage create(Route route, boolean delivers) {
        return create(component.type(), route, delivers);
    }

    private <C> Stage create(StageType<C> type, Route route, boolean delivers) {
        C config = type.configType().cast(component.config());
        return delivers ? type.create(config, route) : type.createDry(config, route);
    }

    public Optional<Stage> createOffline(Route route, @Nullable Map<String, String> lookups) {
        return createOffline(component.type(), route, lookups);
    }

    private <C> Optional<Stage> createOffline(StageType<C> type, Route route, @Nullable Map<String, String> lookups) {
        return type.createOffline(type.configType().cast(component.config()), route, lookups);
    }
}
