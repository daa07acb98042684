package io.headrace.plugins.enrich;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the smallest file in MaxMind's format: an IPv4 tree of one node, with one entry for 0.0.0.0/1. */
final class TinyDatabase {
    private TinyDatabase() {}

    static Path ofOwner(Path file, String owner) throws IOException {
        return write(file, "autonomous_system_organization", owner);
    }

    static Path write(Path file, String key, String value) throws IOException {
        // A record of the node count means no entry, and one of 16 more means the first.
        String tree = "\0\0" + (char) 17 + "\0\0\1";
        String metadata = map(
                "binary_format_major_version", small(2),
                "binary_format_minor_version", small(0),
                "build_epoch", "\1\2\1",
                "database_type", text("Tiny"),
                "description", map(),
                "ip_version", small(4),
                "languages", "\0\4",
                "node_count", (char) 0xC1 + "\1",
                "record_size", small(24));
        return Files.writeString(
                file,
                tree + "\0".repeat(16) + map(key, text(value)) + "\253\315\357MaxMind.com" + metadata,
                ISO_8859_1);
    }

    private static String map(String... keysAndValues) {
        StringBuilder map = new StringBuilder().append((char) (0xE0 + keysAndValues.length / 2));
        for (int i = 0; i < keysAndValues.length; i += 2) {
            map.append(text(keysAndValues[i])).append(keysAndValues[i + 1]);
        }
        return map.toString();
    }

    private static String text(String ascii) {
        return (ascii.length() < 29 ? "" + (char) (0x40 + ascii.length()) : "]" + (char) (ascii.length() - 29)) + ascii;
    }

    private static String small(int number) {
        return "" + (char) 0xA1 + (char) number;
    }
}
