package io.headrace.plugins.files.source;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Set;

/** Finds the files that some process has open for writing, as far as Linux shows this user. Elsewhere it finds none. */
final class Writers {
    private static final Path PROCESSES = Path.of("/proc");

    private Writers() {}

    static Set<Path> below(Path folder) throws IOException {
        Path real = folder.toRealPath();
        Set<Path> written = new HashSet<>();
        for (String process : requireNonNullElse(PROCESSES.toFile().list(), new String[0])) {
            Path descriptors = PROCESSES.resolve(process).resolve("fd");
            String[] numbers =
                    Character.isDigit(process.charAt(0)) ? descriptors.toFile().list() : null;
            for (String number : requireNonNullElse(numbers, new String[0])) {
                Path descriptor = descriptors.resolve(number);
                try {
                    Path file = Files.readSymbolicLink(descriptor);
                    if (file.startsWith(real) && isForWriting(descriptor)) {
                        written.add(folder.resolve(real.relativize(file)));
                    }
                } catch (IOException closedMeanwhile) {
                    // A descriptor that has been closed writes nothing.
                }
            }
        }
        return written;
    }

    /** A descriptor's link has the rights that it was opened with. */
    private static boolean isForWriting(Path descriptor) throws IOException {
        return Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                .contains(PosixFilePermission.OWNER_WRITE);
    }
}
