package io.headrace.server.config;

import io.headrace.engine.config.ComponentType;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.source.SourceType;
import io.headrace.kit.config.Providers;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * A plugin that is left out of the default build and loaded when a config names one of its types. Its folder has a
 * {@code plugin.properties}, which lists those types under {@code sources}, {@code stages} and {@code targets}.
 */
public final class Plugin {
    private static final Map<Class<?>, String> KEYS =
            Map.of(SourceType.class, "sources", StageType.class, "stages", TargetType.class, "targets");

    private static final List<Plugin> ALL = find();

    /** Shows a plugin only what it is compiled against, so that its client gets the versions of libraries that it came with. */
    private static final class ApiClassLoader extends ClassLoader {
        private static final List<String> PACKAGES = List.of("io.headrace.", "org.slf4j.", "org.agrona.");

        ApiClassLoader() {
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

    private final PluginFolder folder;
    private final Properties types = new Properties();
    private @Nullable ClassLoader loader;

    private Plugin(PluginFolder folder, Path descriptor) throws IOException {
        this.folder = folder;
        try (Reader in = Files.newBufferedReader(descriptor)) {
            types.load(in);
        }
    }

    /** The plugins of this installation, by name. */
    public static List<Plugin> all() {
        return ALL;
    }

    private static List<Plugin> find() {
        try {
            List<Plugin> found = new ArrayList<>();
            for (PluginFolder folder : PluginFolder.all()) {
                Path descriptor = folder.module().resolve("plugin.properties");
                if (Files.exists(descriptor)) {
                    found.add(new Plugin(folder, descriptor));
                }
            }
            return List.copyOf(found);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public PluginFolder folder() {
        return folder;
    }

    /** The words after {@code type:} that it adds to a service. */
    public List<String> types(Class<?> service) {
        String words = types.getProperty(KEYS.getOrDefault(service, ""), "").strip();
        return words.isEmpty() ? List.of() : List.of(words.split(" +", -1));
    }

    /** Loads the plugin, or throws an {@link IllegalArgumentException} if it cannot be had. */
    synchronized Map<String, ComponentType<?>> providers(Class<?> service) {
        loader = loader != null ? loader : folder.load(new ApiClassLoader());
        return Providers.byName(ServiceLoader.load(service, loader), ComponentType.class);
    }
}
