package io.headrace.plugins.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.TargetContext;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A folder that a target writes below: which directories are allowed in it, and what the target has there. */
final class LocalRoot implements Root {

    private static final int MAX_NAME_BYTES = 255;

    /** Linux's 4,096, less room for a file's name. */
    private static final int MAX_PATH_BYTES = 3800;

    private final Path path;
    private final Set<String> owners;

    LocalRoot(Path path, TargetContext context) {
        this(
                path,
                context.flowIds().stream()
                        .map(flow -> flow + "-" + context.id())
                        .collect(Collectors.toSet()));
    }

    /** {@code owners} are the starts of the names of the target's files. */
    LocalRoot(Path path, Set<String> owners) {
        this.path = path.toAbsolutePath().normalize();
        this.owners = owners;
    }

    /** Whether a template can name a directory in a root, judging by the text before its first expression. */
    static boolean mayHold(Path root, String template) {
        int expression = template.indexOf("${");
        Path start = root.resolve(
                        expression < 0 ? template : template.substring(0, template.lastIndexOf('/', expression) + 1))
                .normalize();
        return start.startsWith(root) || (expression >= 0 && root.startsWith(start)) || isLinked(root);
    }

    private static boolean isLinked(Path root) {
        try {
            return !root.toRealPath().equals(root);
        } catch (IOException notYetMade) {
            return false;
        }
    }

    @Override
    public String placeOf(OutputFile file) {
        return file.finished(path).toString();
    }

    boolean owns(FileName name) {
        return owners.contains(name.owner());
    }

    @Override
    public Path path() {
        return path;
    }

    /** Links are resolved. */
    @Override
    public String resolve(String directory) throws IOException {
        Path real = path.toRealPath();
        if (!Files.isDirectory(real)) { // That is no fault of the record's.
            throw new NotDirectoryException(path.toString());
        }
        return resolve(directory, real);
    }

    /** The same for a root that the target may not have made yet. */
    String resolveUnopened(String directory) {
        try {
            return Files.exists(path) ? resolve(directory) : resolve(directory, path);
        } catch (IOException e) {
            throw Outage.of(e);
        }
    }

    private String resolve(String directory, Path real) throws IOException {
        if (directory.chars().anyMatch(Character::isISOControl)
                || directory.getBytes(UTF_8).length + path.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
            throw invalid(directory, "it has a control character or is too long");
        }
        Path asked;
        try {
            asked = path.resolve(directory).normalize();
        } catch (InvalidPathException e) {
            throw invalid(directory, "this system cannot name it");
        }
        if (!asked.startsWith(path) && !asked.startsWith(real)) {
            throw outside(directory, path);
        }
        Path reached = real;
        for (Path name : (asked.startsWith(path) ? path : real).relativize(asked)) {
            reached = step(reached, name.toString(), directory);
            if (!reached.startsWith(real)) {
                throw outside(directory, path);
            }
        }
        return real.relativize(reached).toString();
    }

    @Override
    public List<OutputFile> finishedFiles() throws IOException {
        List<OutputFile> found = new ArrayList<>();
        if (!Files.isDirectory(path)) {
            return found;
        }
        Path real = path.toRealPath();
        Files.walkFileTree(real, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                FileName.parse(file.getFileName().toString())
                        .filter(name -> attributes.isRegularFile() && owns(name))
                        .ifPresent(name -> found.add(new OutputFile(
                                real.relativize(requireNonNull(file.getParent()))
                                        .toString(),
                                name)));
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                if (failure instanceof NoSuchFileException
                        || failure instanceof AccessDeniedException) { // Just consumed, or never ours.
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
        found.sort(Comparator.comparing(OutputFile::toString));
        return found;
    }

    private static Path step(Path parent, String name, String directory) throws IOException {
        if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw invalid(directory, "a name in it is over " + MAX_NAME_BYTES + " bytes");
        }
        if (name.startsWith(OWN)
                || name.startsWith(FileName.TEMPORARY)
                || FileName.parse(name).isPresent()) {
            throw invalid(directory, Names.quote(name) + " is named like Headrace's own files");
        }
        Path next = parent.resolve(name);
        if (!Files.exists(next, LinkOption.NOFOLLOW_LINKS)) {
            return next;
        }
        if (!Files.isDirectory(next) && Files.exists(next, LinkOption.NOFOLLOW_LINKS)) {
            throw invalid(directory, next + " is a file, or a link to no directory");
        }
        return Files.isSymbolicLink(next) ? next.toRealPath() : next;
    }

    static RecordFault outside(String directory, Object root) {
        return new RecordFault(
                "DIRECTORY_OUTSIDE_ROOT",
                "The directory " + Names.quote(directory) + " leaves the root " + root
                        + (directory.startsWith("/")
                                ? ". If a field at its start is missing, guard it with requiredFields."
                                : ".")
                        + " Correct the expression, or widen the root.");
    }

    static RecordFault invalid(String directory, String cause) {
        return new RecordFault(
                "DIRECTORY_INVALID",
                "The directory " + Names.quote(directory) + " cannot be used: " + cause
                        + ". Correct the record or the expression.");
    }
}
