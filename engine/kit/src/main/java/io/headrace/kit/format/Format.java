package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.config.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** How bytes hold records. The first three are built in, and a {@link FormatPlugin} provides each of the others. */
public enum Format {
    /** One value, many values one after another, or one array of records. */
    JSON("json"),
    /** One record per line of JSON, even an array. */
    NDJSON("ndjson", "jsonl"),
    /** One record per line of text. */
    TEXT("txt", "log"),
    CSV("csv"),
    TSV("tsv", "tab"),
    XML("xml"),
    AVRO("avro"),
    PARQUET("parquet"),
    /** StreamSets' SDC Record format, which holds attributes and types too. */
    SDC("sdc");

    /** The byte that SDC Record data in JSON opens with. */
    public static final int SDC_OPENING = 0xA1;

    @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
    private final List<String> extensions;

    @SuppressWarnings("ImmutableEnumChecker") // Found once, on first use.
    private volatile @Nullable FormatPlugin plugin;

    Format(String... extensions) {
        this.extensions = List.of(extensions);
    }

    public static Format named(String name) {
        String wanted = name.equalsIgnoreCase("jsonl") ? "ndjson" : name;
        return Arrays.stream(values())
                .filter(format -> format.word().equalsIgnoreCase(wanted))
                .findFirst()
                .orElseThrow(() -> new HeadraceException(
                        ErrorCode.UNKNOWN_FORMAT,
                        Names.quote(name) + " is not a known format. Use "
                                + String.join(", ", Settings.choices(Format.class)) + "."));
    }

    /** The format that a file's name says, with or without a compression's ending. */
    public static Optional<Format> ofFile(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|zst)$", "");
        return Arrays.stream(values())
                .filter(format -> format.extensions.stream().anyMatch(extension -> plain.endsWith("." + extension)))
                .findFirst();
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String extension() {
        return "." + extensions.get(0);
    }

    public boolean isBuiltIn() {
        return this == JSON || this == NDJSON || this == TEXT;
    }

    /** Whether it is binary, has a schema and compresses itself. */
    public boolean hasSchema() {
        return this == AVRO || this == PARQUET;
    }

    /** The attribute that holds its schema. */
    public String schemaAttribute() {
        return word() + "Schema";
    }

    public FormatPlugin plugin() {
        FormatPlugin found = plugin;
        if (found == null) {
            // By its class's name, so that no other plugin's libraries are loaded.
            found = ServiceLoader.load(FormatPlugin.class).stream()
                    .filter(provider -> provider.type().getSimpleName().equalsIgnoreCase(word() + "Format"))
                    .findFirst()
                    .orElseThrow(() -> new HeadraceException(
                            ErrorCode.UNKNOWN_FORMAT,
                            "The plugin for " + word() + " is not in this installation's lib folder."))
                    .get();
            plugin = found;
        }
        return found;
    }
}
