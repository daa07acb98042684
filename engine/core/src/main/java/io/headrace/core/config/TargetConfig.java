package io.headrace.core.config;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Condition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One entry of a flow's {@code targets}. */
public record TargetConfig(
        @Setting(doc = ID, optional = true) @Nullable String id,
        @Setting(doc = LABEL, optional = true) @Nullable String label,
        @Setting(doc = LANE) List<String> lane,
        @Setting(doc = WHEN, optional = true) @Nullable Condition when,
        @Setting(doc = ON_ERROR, optional = true) @Nullable OnError onError,
        @Setting(doc = REQUIRED) List<FieldPath> requiredFields,
        @Setting(doc = PRECONDITIONS) List<Condition> preconditions,
        Component<TargetType<?>> component)
        implements StepConfig {
    public TargetConfig {
        requiredFields.forEach(FieldPath::requireSingle);
    }

    public Target create(TargetContext context) {
        return create(component.type(), context);
    }

    public TargetType.Effects effects() {
        return effects(component.type());
    }

    public Function<FlowRecord, Map<String, Object>> destination() {
        return destination(component.type());
    }

    private <C> Function<FlowRecord, Map<String, Object>> destination(TargetType<C> type) {
        return type.destination(type.configType().cast(component.config()));
    }

    public boolean appliesChanges() {
        return appliesChanges(component.type());
    }

    private <C> boolean appliesChanges(TargetType<C> type) {
        return type.appliesChanges(type.configType().cast(component.config()));
    }

    public Optional<String> lock() {
        return lock(component.type());
    }

    private <C> Optional<String> lock(TargetType<C> type) {
        return type.lock(type.configType().cast(component.config()));
    }

    private <C> Target create(TargetType<C> type, TargetContext context) {
        return type.create(type.configType().cast(component.config()), context);
    }

    private <C> TargetType.Effects effects(TargetType<C> type) {
        return type.effects(type.configType().cast(component.config()));
    }
}
