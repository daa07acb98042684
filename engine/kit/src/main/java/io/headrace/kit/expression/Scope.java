package io.headrace.kit.expression;

import io.headrace.kit.config.StandIns;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The environment variables, runtime values and files that an expression may read.
 *
 * @param folder where {@code runtime:loadResource} reads, or null for an expression that came over the network
 * @param lacksSecrets whether an unset variable or a missing file reads as a {@link StandIns stand-in}, and is no error
 */
public record Scope(
        Map<String, String> environment,
        Map<String, String> runtime,
        @Nullable Path folder,
        boolean lacksSecrets) {
    public static final Scope REMOTE = new Scope(Map.of(), Map.of(), null);

    public Scope(Map<String, String> environment, Map<String, String> runtime, @Nullable Path folder) {
        this(environment, runtime, folder, false);
    }

    /** For the command line, without a config. */
    public static Scope local() {
        return new Scope(System.getenv(), Map.of(), Path.of("").toAbsolutePath());
    }
}
