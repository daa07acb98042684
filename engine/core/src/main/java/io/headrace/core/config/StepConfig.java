package io.headrace.core.config;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What every stage and target has in its config. */
public interface StepConfig {
    String ID = "Its name in paths, errors and file names. Left out, it is the type.";
    String LABEL = "Its errorStageLabel. Left out, it is the id.";
    String LANE =
            "Only records in one of these lanes go through it. Left out, it takes the records of every lane, except those set aside as late or repeated.";
    String WHEN = "Only records for which this is true go through it. The rest pass it by.";
    String ON_ERROR =
            "What becomes of a record that it cannot handle: an error record, nothing, or a stop of the flow. Left out, it is keep, but stop for a change on its way to a table.";
    String REQUIRED = "Fields that a record must have, null or not. Lacking one is an error.";
    String PRECONDITIONS = "Conditions that a record must meet. Failing one is an error.";

    @Nullable
    String id();

    @Nullable
    String label();

    List<String> lane();

    @Nullable
    Condition when();

    @Nullable
    OnError onError();

    List<FieldPath> requiredFields();

    List<Condition> preconditions();

    Component<?> component();

    default String name() {
        return requireNonNullElse(id(), component().type().name());
    }

    /** What becomes of a record that fails here. {@code wouldCorrupt} says that it is a change on its way to a table. */
    default OnError outcomeOf(RecordFault fault, boolean wouldCorrupt) {
        return requireNonNullElse(onError(), wouldCorrupt || fault.stopsByDefault() ? OnError.STOP : OnError.KEEP);
    }
}
