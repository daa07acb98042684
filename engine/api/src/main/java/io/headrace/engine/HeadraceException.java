package io.headrace.engine;

import static java.util.Objects.requireNonNull;

/**
 * A failure that a user can act on, such as bad input. The message names the place, the cause and the fix. The
 * exception has no stack trace, because bad input is ordinary and must stay cheap.
 */
public class HeadraceException extends RuntimeException {
    private final ErrorCode code;
    private final long line;

    public HeadraceException(ErrorCode code, String message) {
        this(code, message, 0);
    }

    public HeadraceException(ErrorCode code, String message, long line) {
        super(message, null, false, false);
        this.code = code;
        this.line = line;
    }

    public ErrorCode code() {
        return code;
    }

    /** The line of the input that is at fault, from 1, or 0 if no line is. */
    public long line() {
        return line;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
