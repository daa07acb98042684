package io.headrace.kit.expression;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The environment variables, runtime values and files that an expression may read.
 *
 * @param folder where {@code runtime:loadResource} reads, or null for an expression that came over the network
 */
public record Scope(
        Map<String, String> environment,
        Map<String, String> runtime,
        @Nullable Path folder) {
    public static final Scope REMOTE = new Scope(Map.of(), Map.of(), null);

    /** For the command line, without a config. */
    public static Scope local() {
        return new Scope(System.getenv(), Map.of(), Path.of("").toAbsolutePath());
    }
}
