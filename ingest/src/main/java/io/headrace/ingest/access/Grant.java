package io.headrace.ingest.access;

import io.headrace.core.config.StreamPattern;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What the client behind a request may do. {@code streams} is empty if it may use them all. */
public record Grant(Set<Token.Right> rights, List<StreamPattern> streams) {
    public static final Grant EVERYTHING = new Grant(Set.of(Token.Right.values()), List.of());

    public boolean covers(String stream) {
        return streams.isEmpty() || streams.stream().anyMatch(pattern -> pattern.matches(stream));
    }

    /** Throws {@code FORBIDDEN} unless the client has this right, on some streams at least. */
    public Grant require(Token.Right right) {
        if (!has(right)) {
            throw new HeadraceException(
                    ErrorCode.FORBIDDEN,
                    "This token lacks the scope " + right.name().toLowerCase(Locale.ROOT) + ". Use one that has it.");
        }
        return this;
    }

    public void requireStream(String stream) {
        if (!covers(stream)) {
            throw new HeadraceException(
                    ErrorCode.FORBIDDEN,
                    "This token is not for the stream " + Names.quote(stream)
                            + ". Use one that is, or add it to the token's streams.");
        }
    }

    public void requireAllStreams() {
        if (!streams.isEmpty()) {
            throw new HeadraceException(
                    ErrorCode.FORBIDDEN,
                    "This shows every stream, and the token is for some only. Use one without streams.");
        }
    }

    /** Admin includes read, and read includes metrics. */
    public boolean has(Token.Right right) {
        return rights.contains(right)
                || (right == Token.Right.READ && has(Token.Right.ADMIN))
                || (right == Token.Right.METRICS && has(Token.Right.READ));
    }
}
