package io.headrace.kit.format;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.format.FormatType;
import io.headrace.kit.config.OpenChoice;
import io.headrace.kit.config.Providers;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A format as a setting names it. The journal holds JSON and text as they came, so the engine reads those itself. A
 * {@link FormatType} provides each of the others. There is one instance for each format.
 */
public final class Format implements OpenChoice {
    /** One value, many values one after another, or one array of records. Many clients call anything a form or octets. */
    public static final Format JSON = builtIn(
            "json",
            "json",
            "application/json text/json application/x-www-form-urlencoded application/octet-stream +json");

    /** One record per line of JSON, even an array. */
    public static final Format NDJSON = builtIn(
            "ndjson",
            "ndjson jsonl",
            "application/x-ndjson application/ndjson application/jsonl application/x-jsonlines application/jsonlines");

    /** One record per line of text. */
    public static final Format TEXT = builtIn("text", "txt log", "text/plain");

    private static final List<Format> BUILT_IN = List.of(JSON, NDJSON, TEXT);

    /** Loaded on first use, so that a server which only takes JSON does not load them. */
    private static final class Provided {
        static final List<Format> ALL = Providers.<FormatType<?>>byName(
                        ServiceLoader.load(FormatType.class, Format.class.getClassLoader()), FormatType.class)
                .values()
                .stream()
                .map(type -> new Format(type.name(), type.extensions(), type.mediaTypes(), type))
                .toList();
    }

    private final String word;
    private final List<String> extensions;
    private final List<String> mediaTypes;
    private final @Nullable FormatType<?> type;

    private Format(String word, List<String> extensions, List<String> mediaTypes, @Nullable FormatType<?> type) {
        this.word = word;
        this.extensions = extensions;
        this.mediaTypes = mediaTypes;
        this.type = type;
    }

    private static Format builtIn(String word, String extensions, String mediaTypes) {
        return new Format(word, List.of(extensions.split(" ", -1)), List.of(mediaTypes.split(" ", -1)), null);
    }

    public static List<Format> all() {
        return Stream.concat(BUILT_IN.stream(), Provided.ALL.stream()).toList();
    }

    public static List<String> choices() {
        return all().stream().map(Format::word).toList();
    }

    public static Format parse(String name) {
        String wanted = name.equalsIgnoreCase("jsonl") ? "ndjson" : name;
        return find(format -> format.word.equalsIgnoreCase(wanted))
                .orElseThrow(() -> new HeadraceException(
                        ErrorCode.UNKNOWN_FORMAT,
                        Names.quote(name) + " is not a known format. Use " + String.join(", ", choices()) + "."));
    }

    /** The format that a file's name says, with or without a compression's ending. */
    public static Optional<Format> ofFile(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|zst)$", "");
        return find(format -> format.extensions.stream().anyMatch(extension -> plain.endsWith("." + extension)));
    }

    /** The format of a content type, which is in lower case and has no parameters. */
    public static Optional<Format> ofMediaType(String mediaType) {
        String suffix = mediaType.substring(Math.max(0, mediaType.lastIndexOf('+')));
        return find(format -> format.mediaTypes.contains(mediaType))
                .or(() -> find(format -> format.mediaTypes.contains(suffix)));
    }

    private static Optional<Format> find(Predicate<Format> test) {
        for (Format format : BUILT_IN) {
            if (test.test(format)) {
                return Optional.of(format);
            }
        }
        return Provided.ALL.stream().filter(test).findFirst();
    }

    public String word() {
        return word;
    }

    public boolean is(String name) {
        return word.equals(name);
    }

    public String extension() {
        return "." + extensions.get(0);
    }

    public boolean isBuiltIn() {
        return type == null;
    }

    public boolean isBinary() {
        return type != null && type.isBinary();
    }

    public boolean isLineBased() {
        return type == null || type.isLineBased();
    }

    /** The provider of a format that is not built in. */
    public FormatType<?> type() {
        return requireNonNull(type);
    }

    public boolean isWritable() {
        return type == null || type instanceof FormatType.Writable;
    }

    /** The provider's writing side, or an {@link IllegalArgumentException} if it has none. */
    public FormatType.Writable<?> writer() {
        if (type instanceof FormatType.Writable<?> writable) {
            return writable;
        }
        throw new IllegalArgumentException("the format " + word + " can only be read. Choose another.");
    }

    @Override
    public String toString() {
        return word;
    }
}
