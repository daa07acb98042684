package io.headrace.app.cli;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.source.SourceType;
import io.headrace.kit.Suggestions;
import io.headrace.server.config.Plugin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "plugin", description = "Lists or adds the plugins for brokers, object stores and file servers.")
final class PluginCommand {
    @Command(description = "Prints each plugin, whether it is added, and its types of source and target.")
    void list() throws IOException {
        for (Plugin plugin : Plugin.all()) {
            System.out.printf(
                    "%-19s %-10s %s%n",
                    plugin.folder().name(),
                    plugin.folder().isAdded() ? "added" : "not added",
                    String.join(", ", typesOf(plugin)));
        }
    }

    @Command(description = "Builds plugins into this installation. It needs Maven and a JDK.")
    void add(
            @Parameters(arity = "1..*", paramLabel = "NAME", description = "A plugin, or one of its types.")
                    List<String> names)
            throws IOException {
        for (Plugin plugin : names.stream().map(PluginCommand::named).distinct().toList()) {
            plugin.folder().add();
            System.out.println(
                    plugin.folder().name() + " is in " + plugin.folder().jars());
        }
    }

    private static Plugin named(String name) {
        Map<String, Plugin> known = new TreeMap<>();
        for (Plugin plugin : Plugin.all()) {
            known.put(plugin.folder().name(), plugin);
            typesOf(plugin).forEach(type -> known.put(type, plugin));
        }
        return Optional.ofNullable(known.get(name))
                .orElseThrow(() -> new HeadraceException(
                        ErrorCode.BAD_PARAMETER,
                        Names.quote(name) + " is not a plugin. " + Suggestions.advice(name, known.keySet())
                                + " All other types are built in."));
    }

    private static List<String> typesOf(Plugin plugin) {
        return Stream.of(plugin.types(SourceType.class), plugin.types(StageType.class), plugin.types(TargetType.class))
                .flatMap(List::stream)
                .distinct()
                .toList();
    }
}
