package io.headrace.engine.config;

/**
 * A kind of source, stage, target, format or envelope. The engine finds the kinds with {@link
 * java.util.ServiceLoader}, so an implementation needs a public constructor without arguments. Most extend {@link
 * Described}.
 *
 * @param <C> the config record. Each of its components has a {@link Setting}, and is a key in the config file. Its
 *     constructor may throw an {@link IllegalArgumentException}, which the user sees with the config's line.
 */
public interface ComponentType<C> {
    /** The name that a config uses, such as the word after {@code type:}. */
    String name();

    /** One sentence that tells the operator what the component does. */
    String doc();

    Class<C> configType();

    /**
     * Makes the checks that are too slow for the record's constructor, such as loading a key file. {@code headrace
     * check} and {@code headrace run} call it. It should not contact a server, which may be down for the moment.
     *
     * @throws IllegalArgumentException if the config is wrong
     */
    default void verify(C config) {}
}
