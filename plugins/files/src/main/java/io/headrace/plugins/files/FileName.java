package io.headrace.plugins.files;

import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.Format;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A finished file's name, such as {@code land-out-000001-0000000000000000041-0000000000000000097.json}.
 *
 * @param owner the flow's id and the target's
 * @param part tells apart the files in one directory that start at one sequence, as the records of a split can
 */
record FileName(String owner, int generation, long firstSeq, long lastSeq, int part, String extension) {
    static final String TEMPORARY = "_tmp_";

    private static final Pattern FORM = Pattern.compile(
            "(\\p{Alnum}.*)-(\\d{6,9})-([0-8]\\d{18})-([0-8]\\d{18})(?:_(\\d{7,9}))?(\\.\\w+(?:\\.gz|\\.zst)?)");

    private static final Pattern LINES = Pattern.compile("\\.(json|txt)(\\..*)?");

    static Optional<FileName> parse(String name) {
        Matcher match = FORM.matcher(name);
        if (!match.matches() || Format.ofFile(match.group(6)).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new FileName(
                match.group(1),
                Integer.parseInt(match.group(2)),
                Long.parseLong(match.group(3)),
                Long.parseLong(match.group(4)),
                match.group(5) == null ? 0 : Integer.parseInt(match.group(5)),
                match.group(6)));
    }

    FileName endingAt(long seq) {
        return new FileName(owner, generation, firstSeq, seq, part, extension);
    }

    /** Its name while it is unfinished, which does not change as it grows. */
    String temporary() {
        return TEMPORARY + opening() + ending() + (isSpooled() ? ".spool" : "");
    }

    /** Its name once it is whole, until that is committed. */
    String whole() {
        return TEMPORARY + opening() + ending() + (isSpooled() ? ".whole" : "");
    }

    Format format() {
        return Format.ofFile(extension).orElseThrow();
    }

    /** Whether its format can only be written whole, so that its records gather in a spool first. */
    boolean isSpooled() {
        return !LINES.matcher(extension).matches();
    }

    @Override
    public String toString() {
        return opening() + "-" + padded(lastSeq, 19) + ending();
    }

    private String opening() {
        return owner + "-" + padded(generation, 6) + "-" + padded(firstSeq, 19);
    }

    private String ending() {
        return (part == 0 ? "" : "_" + padded(part, 7)) + extension;
    }

    private static String padded(long number, int digits) {
        return new TextBuffer().appendWhole(number, digits).toString();
    }
}
