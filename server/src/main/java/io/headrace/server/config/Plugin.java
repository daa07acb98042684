package io.headrace.server.config;

import io.headrace.engine.flow.TargetType;
import io.headrace.engine.source.SourceType;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;

/** The plugins that are left out of the default build, with the types of source and target that each adds. */
public enum Plugin {
    AWS("s3 sqs kinesis", "s3"),
    AZURE("azure-blob", "azure-blob"),
    FTP("ftp sftp", ""),
    JMS("", "jms"),
    MQTT("mqtt", ""),
    PUBSUB("pubsub", "pubsub"),
    PULSAR("pulsar", ""),
    RABBITMQ("rabbitmq", "");

    private static final Map<Plugin, ClassLoader> LOADED = new EnumMap<>(Plugin.class);

    /** Shows a plugin only what it is compiled against, so that its client gets the versions of libraries that it came with. */
    private static final class Shared extends ClassLoader {
        private static final List<String> PACKAGES = List.of("io.headrace.", "org.slf4j.", "org.agrona.");

        Shared() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (PACKAGES.stream().noneMatch(name::startsWith)) {
                throw new ClassNotFoundException(name);
            }
            return Plugin.class.getClassLoader().loadClass(name);
        }
    }

    private final String sources;
    private final String targets;

    Plugin(String sources, String targets) {
        this.sources = sources;
        this.targets = targets;
    }

    public PluginFolder folder() {
        return new PluginFolder(name().toLowerCase(Locale.ROOT));
    }

    /** The words after {@code type:} that it adds to a service. */
    public List<String> types(Class<?> service) {
        String words = service == SourceType.class ? sources : service == TargetType.class ? targets : "";
        return words.isEmpty() ? List.of() : List.of(words.split(" ", -1));
    }

    /** Loads it. One that cannot be had is an {@link IllegalArgumentException}. */
    ServiceLoader<?> providers(Class<?> service) {
        synchronized (LOADED) {
            return ServiceLoader.load(service, LOADED.computeIfAbsent(this, unused -> folder().load(new Shared())));
        }
    }
}
