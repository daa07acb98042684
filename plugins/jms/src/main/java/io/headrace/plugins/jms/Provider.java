package io.headrace.plugins.jms;

import io.headrace.kit.Libraries;
import io.headrace.kit.remote.Remote;
import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.jspecify.annotations.Nullable;

/** Finds a provider's connection factory. */
final class Provider {
    private static final Map<Path, ClassLoader> LOADED = new HashMap<>();

    /** Shows another provider the interfaces and nothing of Artemis's, whose libraries may clash with its own. */
    private static final class Interfaces extends ClassLoader {
        Interfaces() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!name.startsWith("jakarta.jms.") && !name.startsWith("org.slf4j.")) {
                throw new ClassNotFoundException(name);
            }
            return Provider.class.getClassLoader().loadClass(name);
        }
    }

    private Provider() {}

    static synchronized ClassLoader loaderOf(@Nullable Path jars) throws IOException {
        if (jars != null && !LOADED.containsKey(jars)) {
            LOADED.put(jars, Libraries.inFolder("jms", jars, new Interfaces()));
        }
        return LOADED.getOrDefault(jars, Provider.class.getClassLoader());
    }

    @SuppressWarnings("BanJNDI") // JMS providers are found this way. The config alone names what is looked up.
    static ConnectionFactory lookUp(JmsType.Config config, ClassLoader loader) throws NamingException, IOException {
        Properties settings = new Properties();
        settings.put(Context.PROVIDER_URL, config.url().reveal());
        config.jndi().forEach((name, value) -> settings.put(name, value.reveal()));
        Context names;
        try {
            names = loader.loadClass(config.contextFactory())
                    .asSubclass(InitialContextFactory.class)
                    .getConstructor()
                    .newInstance()
                    .getInitialContext(settings);
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new Remote.Trouble(
                    config.contextFactory() + " is not a JNDI factory in its jars. Check contextFactory and jars.");
        } catch (NamingException
                | IllegalArgumentException e) { // The provider's message is left out, since it would repeat the URL.
            throw new Remote.Trouble("the provider cannot use this address. Check url and jndi.");
        }
        try {
            if (names.lookup(config.connectionFactory()) instanceof ConnectionFactory factory) {
                return factory;
            }
            throw new Remote.Trouble(config.connectionFactory()
                    + " is not a jakarta.jms factory. Use the provider's client for Jakarta Messaging.");
        } finally {
            names.close();
        }
    }
}
