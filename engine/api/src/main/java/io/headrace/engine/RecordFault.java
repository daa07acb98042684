package io.headrace.engine;

import static java.util.Objects.requireNonNull;

/** Why one record cannot be handled. Trying again would not help, unlike with an {@link java.io.IOException}. */
public final class RecordFault extends RuntimeException {
    /** StreamSets' code for an expression that cannot be evaluated. */
    public static final String EVALUATION = "CTRCMN_0100";

    /** StreamSets' code for a failure that has no code of its own. */
    private static final String UNEXPECTED = "CONTAINER_0001";

    private final String code;
    private boolean stopsByDefault;

    public RecordFault(String code, String causeAndFix) {
        super(causeAndFix);
        this.code = code;
    }

    private RecordFault(Throwable cause) {
        super(
                cause instanceof StackOverflowError
                        ? "The record is too deeply nested, or too long for a regular expression."
                        : cause.toString(),
                cause);
        this.code = UNEXPECTED;
    }

    public static RecordFault evaluation(String causeAndFix) {
        return new RecordFault(EVALUATION, causeAndFix);
    }

    public static RecordFault of(Throwable failure) {
        return failure instanceof RecordFault fault ? fault : new RecordFault(failure);
    }

    /** Makes it stop the flow, unless the step has an {@code onError}. */
    public RecordFault stopping() {
        stopsByDefault = true;
        return this;
    }

    public boolean stopsByDefault() {
        return stopsByDefault;
    }

    public String code() {
        return code;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
