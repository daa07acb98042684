package io.headrace.engine.config;

/**
 * A base class that implements {@link ComponentType}'s name, description and config type.
 *
 * @param <C> the config record
 */
public abstract class Described<C> implements ComponentType<C> {
    private final String name;
    private final Class<C> configType;
    private final String doc;

    protected Described(String name, Class<C> configType, String doc) {
        this.name = name;
        this.configType = configType;
        this.doc = doc;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final String doc() {
        return doc;
    }

    @Override
    public final Class<C> configType() {
        return configType;
    }
}
