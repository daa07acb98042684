package io.headrace.kit;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Loads jars that are kept off the class path, such as a script engine's. The server provides the one implementation. */
public interface Libraries {
    /** Loads the jars of {@code plugins/<name>}, or throws an {@link IllegalArgumentException} that says how to get them. */
    ClassLoader load(String name, ClassLoader parent);

    static Libraries installed() {
        return ServiceLoader.load(Libraries.class, Libraries.class.getClassLoader())
                .findFirst()
                .orElseThrow();
    }

    /** A loader of the jars in any folder. */
    static ClassLoader inFolder(String name, Path folder, ClassLoader parent) throws IOException {
        List<URL> jars = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path jar : files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList()) {
                jars.add(jar.toUri().toURL());
            }
        }
        return new URLClassLoader(name, jars.toArray(URL[]::new), parent);
    }
}
