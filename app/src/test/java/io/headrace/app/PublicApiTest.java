package io.headrace.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Project;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the Java API that docs/reference/java-api.md lists with the classes of each release, which are fixtures. */
class PublicApiTest {
    private static final List<String> ALL = List.of();

    /** The public members of each type. A constructor goes by its class's name. */
    private static final Map<String, List<String>> PUBLIC = Map.ofEntries(
            Map.entry("Headrace", ALL),
            Map.entry("StoredRecord", List.of("seq", "stream", "receivedAt", "attributes", "json")),
            Map.entry("StageType", List.of("create")),
            Map.entry("ComponentType", List.of("name", "doc", "configType")),
            Map.entry("Described", ALL),
            Map.entry("Setting", ALL),
            Map.entry("Stage", ALL),
            Map.entry("Stage$Output", List.of("emit")),
            Map.entry("FlowRecord", List.of("seq", "stream", "allAttributes", "attributes", "fields")),
            Map.entry("Attributes", List.of("put")),
            Map.entry("Fields", List.of("get", "set", "remove")),
            Map.entry("Route", List.of("flow")),
            Map.entry("FieldPath", List.of("parse")),
            Map.entry("Value", List.of("Value", "set", "isNull", "string", "whole", "decimal", "object")),
            Map.entry("RecordFault", List.of("RecordFault")));

    @TempDir
    Path folder;

    static List<Path> releases() throws IOException {
        return Project.list(Project.ROOT.resolve("app/src/test/fixtures/api"));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aProgramThatWasCompiledAgainstAReleaseStillLinks(Path release) throws IOException {
        List<String> checked = new ArrayList<>();
        List<String> breaks = new ArrayList<>();
        for (JApiClass type : compare(release, sameClassesToday(release))) {
            String name = simpleName(type.getFullyQualifiedName());
            List<String> listed = PUBLIC.get(name);
            if (listed == null) {
                continue;
            }
            type.getCompatibilityChanges().stream()
                    .filter(change -> !change.isBinaryCompatible())
                    .forEach(change -> breaks.add(name + ": " + change.getType()));
            for (JApiBehavior member : Stream.<JApiBehavior>concat(
                            type.getMethods().stream(), type.getConstructors().stream())
                    .toList()) {
                boolean isListed = listed.isEmpty() || listed.contains(simpleName(member.getName()));
                // A new abstract method breaks the classes that implement the interface, whatever its name.
                boolean isNew = member.getChangeStatus() == JApiChangeStatus.NEW;
                if ((isListed && !member.isBinaryCompatible()) || (isNew && !member.isSourceCompatible())) {
                    breaks.add(name + "." + member.getName() + ": " + member.getCompatibilityChanges());
                }
                checked.add(name + "." + simpleName(member.getName()));
            }
            checked.add(name);
        }

        assertThat(breaks).isEmpty();
        PUBLIC.forEach((type, members) -> assertThat(checked)
                .contains(type)
                .containsAll(members.stream().map(member -> type + "." + member).toList()));
    }

    private static List<JApiClass> compare(Path released, Path today) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        return new JarArchiveComparator(options)
                .compare(new JApiCmpArchive(released.toFile(), "released"), new JApiCmpArchive(today.toFile(), "now"));
    }

    private Path sameClassesToday(Path release) throws IOException {
        Path today = folder.resolve("today.jar");
        try (JarFile released = new JarFile(release.toFile());
                JarOutputStream out = new JarOutputStream(Files.newOutputStream(today))) {
            for (JarEntry entry :
                    released.stream().filter(each -> !each.isDirectory()).toList()) {
                try (InputStream now = getClass().getResourceAsStream("/" + entry.getName())) {
                    if (now != null) {
                        out.putNextEntry(new JarEntry(entry.getName()));
                        now.transferTo(out);
                    }
                }
            }
        }
        return today;
    }

    private static String simpleName(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }
}
