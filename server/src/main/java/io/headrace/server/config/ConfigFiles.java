package io.headrace.server.config;

import io.headrace.engine.Names;
import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Reads a config's file or folder, and the files that those include, as if they were one file. */
final class ConfigFiles {
    private static final String INCLUDE = "include";
    private static final String YAML = "*.{yaml,yml}";

    private final Findings findings;
    private final Binder binder;
    private final Set<Path> seen = new HashSet<>();
    private final List<NodeTuple> sections = new ArrayList<>();

    private ConfigFiles(Findings findings, Binder binder) {
        this.findings = findings;
        this.binder = binder;
    }

    static Node read(Path config, Findings findings, Binder binder) {
        ConfigFiles files = new ConfigFiles(findings, binder);
        try {
            filesAt(config).forEach(files::add);
        } catch (IOException e) {
            throw new ConfigException(List.of("headrace: cannot read the config: " + IoErrors.describe(e)));
        }
        return new MappingNode(Tag.MAP, files.sections, FlowStyle.AUTO);
    }

    /** A file, a folder's YAML files, or the files that match a last name with a star in it. Finding none is a failure. */
    private static List<Path> filesAt(Path path) throws IOException {
        String name = String.valueOf(path.getFileName());
        boolean isFolder = Files.isDirectory(path);
        if (!isFolder && (Files.exists(path) || !name.contains("*"))) {
            Files.readAttributes(path, BasicFileAttributes.class); // Fails with the reason if the file is not there.
            return List.of(path);
        }
        Path folder = isFolder ? path : path.resolveSibling("");
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, isFolder ? YAML : name)) {
            found.forEach(files::add);
        } catch (PatternSyntaxException e) {
            throw new IOException(Names.quote(name) + " is not a pattern. Write it like *.yaml.", e);
        }
        // Editors and Kubernetes keep their own files under names that start with a dot.
        files.removeIf(file -> String.valueOf(file.getFileName()).startsWith(".") || Files.isDirectory(file));
        if (files.isEmpty()) {
            throw new IOException(
                    isFolder
                            ? path + " has no .yaml or .yml file. Add one, or name another folder."
                            : "No file matches " + path + ". Correct the pattern.");
        }
        Collections.sort(files);
        return files;
    }

    /** A file that is named twice, as by a pattern that matches the file itself, is read once. */
    private void add(Path file) {
        if (!seen.add(FlowRules.real(file))) {
            return;
        }
        Map<String, NodeTuple> entries = binder.entries(YamlFile.parse(file, findings), "");
        if (entries == null) {
            throw findings.failure();
        }
        entries.values().forEach(this::merge);
        Node named = entries.containsKey(INCLUDE) ? entries.get(INCLUDE).getValueNode() : null;
        if (named != null && !YamlFile.isEmpty(named)) {
            for (Node each : named instanceof SequenceNode list ? list.getValue() : List.of(named)) {
                include(file, each);
            }
        }
    }

    private void include(Path from, Node named) {
        try {
            if (binder.bind(String.class, named, INCLUDE) instanceof String name) {
                filesAt(from.resolveSibling(name).normalize()).forEach(this::add);
            }
        } catch (IOException e) {
            findings.add(named, INCLUDE, IoErrors.describe(e));
        }
    }

    /** Joins a section to the one with its name from an earlier file. Keys that clash stay in, for the binder to report. */
    private void merge(NodeTuple entry) {
        String name = textOf(entry.getKeyNode());
        Node value = entry.getValueNode();
        if (YamlFile.isEmpty(value)
                && sections.stream().anyMatch(each -> textOf(each.getKeyNode()).equals(name))) {
            return;
        }
        sections.removeIf(each -> textOf(each.getKeyNode()).equals(name) && YamlFile.isEmpty(each.getValueNode()));
        for (int i = 0; i < sections.size(); i++) {
            NodeTuple earlier = sections.get(i);
            if (!textOf(earlier.getKeyNode()).equals(name)) {
                continue;
            }
            if (earlier.getValueNode() instanceof MappingNode first && value instanceof MappingNode second) {
                List<NodeTuple> both = Stream.concat(first.getValue().stream(), second.getValue().stream())
                        .toList();
                sections.set(
                        i,
                        new NodeTuple(
                                earlier.getKeyNode(),
                                new MappingNode(
                                        Tag.MAP,
                                        true,
                                        both,
                                        FlowStyle.AUTO,
                                        first.getStartMark(),
                                        first.getEndMark())));
                return;
            }
            if (name.equals(INCLUDE)
                    || (value instanceof ScalarNode same && same.getValue().equals(textOf(earlier.getValueNode())))) {
                return;
            }
        }
        sections.add(entry);
    }

    private static String textOf(Node node) {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }
}
