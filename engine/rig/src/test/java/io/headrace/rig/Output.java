package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

/** What a files target has landed. */
public final class Output {
    private Output() {}

    /** The finished files. A running flow's temporaries may vanish during the search, which is then repeated. */
    public static List<Path> files(Path root) throws IOException {
        try {
            return Project.filesBelow(root).stream()
                    .filter(file -> !file.getFileName().toString().matches("[_.].*"))
                    .toList();
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof NoSuchFileException) {
                return files(root);
            }
            throw e;
        }
    }

    public static List<Path> unfinished(Path root) throws IOException {
        return Project.filesBelow(root).stream()
                .filter(file -> file.getFileName().toString().startsWith("_tmp_"))
                .toList();
    }

    public static List<String> linesOf(Path file) throws IOException {
        String name = file.toString();
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = name.endsWith(".gz")
                        ? new GZIPInputStream(raw)
                        : name.endsWith(".zst") ? new ZstdInputStream(raw) : raw) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        }
    }

    /** Each directory's lines, in the order of its files' names. */
    public static Map<String, List<String>> byDirectory(Path root) throws IOException {
        Map<String, List<String>> lines = new TreeMap<>();
        for (Path file : files(root)) {
            lines.computeIfAbsent(root.relativize(file.getParent()).toString(), unused -> new ArrayList<>())
                    .addAll(linesOf(file));
        }
        return lines;
    }

    public static List<String> lines(Path root) throws IOException {
        return byDirectory(root).values().stream().flatMap(List::stream).toList();
    }

    /** Each file's lines, joined by spaces. */
    public static List<String> byFile(Path root) throws IOException {
        List<String> contents = new ArrayList<>();
        for (Path file : files(root)) {
            contents.add(String.join(" ", linesOf(file)));
        }
        return contents;
    }
}
