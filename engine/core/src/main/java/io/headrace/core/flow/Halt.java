package io.headrace.core.flow;

import static java.util.Objects.requireNonNull;

import org.slf4j.LoggerFactory;

/** Stops a flow for a cause that a retry would not fix. */
final class Halt extends RuntimeException {
    /** The position of the input record that failed, or 0. The records before it must still be delivered. */
    final long position;

    Halt(String causeAndFix, long position) {
        super(causeAndFix, null, false, false);
        this.position = position;
    }

    /** For an {@link Error} from a stage or target, after which that step's state cannot be trusted. */
    static Halt at(FlowPlan plan, long position, String step, Error error) {
        LoggerFactory.getLogger(Halt.class).error("This is a fault in Headrace or in a plugin", error);
        String flow = plan.state().id();
        return new Halt(
                "sequence %d fails at '%s': %s. Mend the cause and run 'headrace flow resume %s', or pass the record with %s."
                        .formatted(position, step, error, flow, skipCommand(flow, position)),
                position);
    }

    /** The command, in quotes, that has a flow go on after this sequence. */
    static String skipCommand(String flow, long throughSeq) {
        return "'headrace flow rewind %s --to %d --skip'".formatted(flow, throughSeq + 1);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
