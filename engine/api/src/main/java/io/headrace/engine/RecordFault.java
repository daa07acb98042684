package io.headrace.engine;

import static java.util.Objects.requireNonNull;

/**
 * Fails one record that can never be handled, so that the flow can go on with the next. By default the record becomes
 * an error record. Throw an {@link java.io.IOException} or an {@code Outage} instead if a retry could succeed.
 */
public final class RecordFault extends RuntimeException {
    /** StreamSets' code for an expression that cannot be evaluated. */
    public static final String EVALUATION = "CTRCMN_0100";

    /** StreamSets' code for a failure that has no code of its own. */
    private static final String UNEXPECTED = "CONTAINER_0001";

    private final String code;
    private boolean stopsByDefault;

    /**
     * Creates a fault.
     *
     * @param code a short name in capitals that users can match on, such as {@code TEXT_MISSING}
     * @param causeAndFix whole sentences that say what is wrong with the record and what to do about it
     */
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

    /** A fault with the code for an expression that cannot be evaluated. */
    public static RecordFault evaluation(String causeAndFix) {
        return new RecordFault(EVALUATION, causeAndFix);
    }

    /** Returns the failure if it is a fault, and otherwise a fault with the code for unexpected failures. */
    public static RecordFault of(Throwable failure) {
        return failure instanceof RecordFault fault ? fault : new RecordFault(failure);
    }

    /** Makes this fault stop the flow, unless the step's config has an {@code onError}. */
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
