package io.headrace.testkit;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names the JVM flags that a test lacks. Without them, the engine's libraries fail with errors that do not say so. */
final class JvmFlags {
    private static final List<String> OPENED = List.of(
            "jdk.internal.misc", "java.io", "java.lang", "java.lang.reflect", "java.nio", "java.util", "sun.nio.ch");
    private static final List<String> EXPORTED = List.of("jdk.internal.ref");

    private JvmFlags() {}

    static void check() {
        Module base = Object.class.getModule();
        Module own = JvmFlags.class.getModule();
        String missing = Stream.concat(
                        OPENED.stream().filter(name -> !base.isOpen(name, own)).map(name -> flag("opens", name)),
                        EXPORTED.stream()
                                .filter(name -> !base.isExported(name, own))
                                .map(name -> flag("exports", name)))
                .collect(Collectors.joining(" "));
        if (!missing.isEmpty()) {
            throw new IllegalStateException(
                    "The test's JVM lacks flags that Headrace needs. Add them to Surefire's argLine: " + missing);
        }
    }

    private static String flag(String kind, String name) {
        return "--add-" + kind + "=java.base/" + name + "=ALL-UNNAMED";
    }
}
