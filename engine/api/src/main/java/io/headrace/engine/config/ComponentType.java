package io.headrace.engine.config;

import java.io.IOException;
import java.util.Optional;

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

    /**
     * Tries the outside system for {@code headrace check --connect}: its address, the login, and the privileges that
     * can be tested without side effects. A server may be running the same config at that moment, so this method
     * must move no data, create nothing, and disturb no other client.
     *
     * @return what worked, such as "logged in, and found 3 tables", or nothing if the component has no way to try
     * @throws IOException if the component would not work, with the cause and the fix. Any other exception counts too.
     */
    default Optional<String> probe(C config) throws IOException {
        return Optional.empty();
    }
}
