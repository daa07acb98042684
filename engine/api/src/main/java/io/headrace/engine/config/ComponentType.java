package io.headrace.engine.config;

/**
 * A kind of source, stage or target, found through {@link java.util.ServiceLoader}.
 *
 * @param <C> its config record, from which the schema, {@code check} and the reference derive
 */
public interface ComponentType<C> {
    /** The word for it after {@code type:}. */
    String name();

    /** One sentence for the operator. */
    String doc();

    Class<C> configType();

    /**
     * Tries the config out with whatever is too slow to load for every command. A mistake is an {@link IllegalArgumentException}.
     */
    default void verify(C config) {}
}
