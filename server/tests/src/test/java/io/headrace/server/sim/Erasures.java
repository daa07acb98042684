package io.headrace.server.sim;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** How far the erase of each record id has got. */
final class Erasures {
    private static final int PIECE_BYTES = 64 << 10;

    private final Set<Integer> asked = new HashSet<>();
    private final Set<Integer> decided = new HashSet<>();
    private final Set<Integer> finished = new HashSet<>();

    void ask(int id) {
        asked.add(id);
    }

    /** From now on the erase must finish, whatever happens. */
    void decide(int id) {
        assertThat(asked).as("only what was asked for is erased").contains(id);
        decided.add(id);
    }

    /** Call it when no erase is under way. Returns whether any has ever finished. */
    boolean finishDecided() {
        finished.addAll(decided);
        return !finished.isEmpty();
    }

    boolean isDecided(int id) {
        return decided.contains(id);
    }

    void checkKept(int id) {
        assertThat(finished)
                .as("an erased record never comes back, nor is it copied again")
                .doesNotContain(id);
    }

    /** The simulated journal is not compressed, so its files can be searched as they are. */
    void checkNoTrace(Path data) throws IOException {
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.endsWith("lock"))
                    .toList()) {
                String text = textOf(file);
                assertThat(finished)
                        .as("%s has no trace of an erased record", file)
                        .noneMatch(id -> text.contains("{\"id\":" + id + ","));
            }
        }
    }

    /** An open segment ends in a long hole, which is left out. */
    private static String textOf(Path file) throws IOException {
        StringBuilder text = new StringBuilder();
        try (InputStream in = Files.newInputStream(file)) {
            for (byte[] piece = in.readNBytes(PIECE_BYTES); piece.length > 0; piece = in.readNBytes(PIECE_BYTES)) {
                if (Files.size(file) > 16 << 20 && Arrays.equals(piece, new byte[PIECE_BYTES])) {
                    break;
                }
                text.append(new String(piece, ISO_8859_1));
            }
        }
        return text.toString();
    }
}
