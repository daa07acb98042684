package io.headrace.plugins.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.IoUtil;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * Lists the files that a target has created since its last commit, one location on each line. Only these can be the leftovers of
 * its crash, so cleaning up never lists a folder, and cannot touch another writer's files. The list is not synced: after a power
 * failure a few leftovers may stay. For any thread.
 */
public record FileLog(Path folder) {
    private static final String NAME = "new-files-1.txt";

    void add(String location) {
        try {
            Files.writeString(
                    folder.resolve(NAME), location + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes the folder ready for a run, and returns the files that the last run listed. */
    public Set<String> open() throws IOException {
        IoUtil.delete(folder.resolve(LakeIO.UPLOADS).toFile(), true);
        Files.createDirectories(folder.resolve(LakeIO.UPLOADS));
        Path file = folder.resolve(NAME);
        return Files.exists(file)
                ? Set.copyOf(new String(Files.readAllBytes(file), UTF_8).lines().toList())
                : Set.of();
    }

    /** Starts the list again after a commit, with the files that are still in doubt. */
    public void reset(Set<String> inDoubt) throws IOException {
        Files.deleteIfExists(folder.resolve(NAME));
        inDoubt.forEach(this::add);
    }

    /** Those of a table's files to which neither its metadata nor any snapshot refers. */
    public static Set<String> leftovers(Set<String> listed, Table table) throws IOException {
        Set<String> left = new HashSet<>(listed);
        TableMetadata metadata = ((HasTableOperations) table).operations().current();
        left.remove(metadata.metadataFileLocation());
        metadata.previousFiles().forEach(entry -> left.remove(entry.file()));
        Set<String> seen = new HashSet<>();
        for (Snapshot snapshot : table.snapshots()) {
            left.remove(snapshot.manifestListLocation());
            for (ManifestFile manifest : left.isEmpty() ? List.<ManifestFile>of() : snapshot.allManifests(table.io())) {
                left.remove(manifest.path());
                if (seen.add(manifest.path())) {
                    try (ManifestReader<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                            ? ManifestFiles.read(manifest, table.io(), table.specs())
                            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                        files.forEach(file -> left.remove(file.location()));
                    }
                }
            }
        }
        return left;
    }
}
