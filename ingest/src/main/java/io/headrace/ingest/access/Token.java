package io.headrace.ingest.access;

import io.headrace.core.config.StreamPattern;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import java.util.List;
import java.util.regex.Pattern;

/** One entry of the config's {@code tokens}. */
public record Token(
        @Setting(
                doc =
                        "What a client presents: 16 to 512 visible ASCII characters. Take it from the environment or a file.")
        Secret secret,

        @Setting(
                doc =
                        "Any of write (send records), metrics (only /metrics), read (replay, status, metrics) and admin (read, and control flows).")
        List<Right> scopes,

        @Setting(doc = "The streams that it may write or read, as names or patterns. Left out, it is all of them.")
        List<StreamPattern> streams) {

    /** Nothing slows a guesser down, so a secret must be too long to guess. */
    private static final Pattern FORM = Pattern.compile("[!-~]{16,512}");

    /** What a token allows. */
    public enum Right {
        WRITE,
        READ,
        ADMIN,
        METRICS
    }

    public Token {
        if (!FORM.matcher(secret.reveal().strip()).matches()) {
            throw new IllegalArgumentException(
                    "the secret must be 16 to 512 visible ASCII characters, with no space. Make one with 'openssl rand -hex 24'.");
        }
        if (secret.reveal().matches("\\$\\w+|%\\w+%")) {
            throw new IllegalArgumentException(
                    "the secret looks like the name of a variable. Write \"${env:get('NAME')}\" to read one.");
        }
        if (scopes.isEmpty()) {
            throw new IllegalArgumentException(
                    "'scopes' is required. Add any of write, metrics, read and admin, as in scopes: [write].");
        }
        if (scopes.contains(Right.ADMIN) && !streams.isEmpty()) {
            throw new IllegalArgumentException(
                    "admin controls every flow, so it cannot be limited to streams. Use a token of its own for that.");
        }
        if (scopes.contains(Right.METRICS) && !streams.isEmpty()) {
            throw new IllegalArgumentException(
                    "metrics cover every stream, so that scope cannot be limited to streams. Use a token of its own for it.");
        }
    }
}
