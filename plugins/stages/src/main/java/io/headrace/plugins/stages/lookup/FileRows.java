package io.headrace.plugins.stages.lookup;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.HeapShare;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Records;
import io.headrace.kit.json.TypedJson;
import io.headrace.kit.lookup.LookupTable;
import io.headrace.plugins.stages.KeyText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file's rows by key, on the heap, as the file was at one time. Of rows with one key, the last counts. Safe for any thread. */
record FileRows(FileTime modified, long size, Map<String, TypedJson> byKey) {
    /** How often a stage looks whether its file has changed. */
    private static final long CHECK_MILLIS = 1000;

    /** About what the JVM needs for a row beside its text. */
    private static final int ROW_BYTES = 200;

    /** A whole number as pandas and spreadsheets write it in a column that has gaps. It is also found without the point. */
    private static final Pattern POINTED_WHOLE = Pattern.compile("(-?\\d+)\\.0+");

    /** The copies of one stage share their rows, for as long as its config is in use. */
    private static final Map<Lookup.Config, FileRows> LOADED = new WeakHashMap<>();

    /** One thread's view of a stage's file. */
    static LookupTable table(Lookup.Config config, InstantSource clock) {
        KeyText keyText = new KeyText(config.key());
        TextBuffer key = new TextBuffer();
        return new LookupTable() {
            private @Nullable FileRows rows;
            private long checkedMillis;

            @Override
            public @Nullable TypedJson find(FlowRecord record) {
                if (rows == null || clock.millis() - checkedMillis >= CHECK_MILLIS) {
                    checkedMillis = clock.millis();
                    try {
                        rows = of(config);
                    } catch (IOException e) {
                        throw Outage.of(e);
                    }
                }
                return keyText.append(record, key.clear()) ? rows.byKey.get(key.toString()) : null;
            }
        };
    }

    /** The rows that the file has now. */
    static FileRows of(Lookup.Config config) throws IOException {
        Path file = requireNonNull(config.file());
        synchronized (LOADED) {
            try {
                BasicFileAttributes facts = Files.readAttributes(file, BasicFileAttributes.class);
                FileRows rows = LOADED.get(config);
                if (rows == null || !rows.modified.equals(facts.lastModifiedTime()) || rows.size != facts.size()) {
                    rows = new FileRows(facts.lastModifiedTime(), facts.size(), read(config, file));
                    LOADED.put(config, rows);
                }
                return rows;
            } catch (NoSuchFileException e) {
                throw new IOException("the lookup file " + file + " does not exist. Check the path.", e);
            } catch (IOException | HeadraceException | RecordFault e) {
                throw new IOException("the lookup file " + file + ": " + IoErrors.describe(e), e);
            }
        }
    }

    private static Map<String, TypedJson> read(Lookup.Config config, Path file) throws IOException {
        if (Files.size(file) == 0) {
            throw new IOException("it is empty, as a failed export leaves it. Write it again.");
        }
        Format format = Optional.ofNullable(config.format())
                .or(() -> Format.ofFile(file.toString()))
                .orElseThrow(() -> new IOException("its name does not say what format it has. Set format."));
        KeyText keyText = new KeyText(config.fileKey());
        TextBuffer key = new TextBuffer();
        FlowRecord record = new FlowRecord(Route.NONE);
        Map<String, TypedJson> rows = new HashMap<>();
        Map<String, TypedJson> byWholeNumber = new HashMap<>();
        Map<String, String> sharedNotes = new HashMap<>();
        long bytes = 0;
        long number = 0;
        try (Records records =
                new Records(format, Content.of(file), config.reading(), Settings.defaults(Limits.class))) {
            for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
                number++;
                Fields fields = item.load(record, "", "", new HeaderMap()).fields();
                if (!keyText.append(record, key.clear())) {
                    throw new IOException("row " + number + " has no value for fileKey " + config.fileKey()
                            + ". The row is " + Names.quote(fields.json().toString()) + ".");
                }
                TypedJson row = new TypedJson(
                        new TextBuffer().append(fields.json()),
                        sharedNotes.computeIfAbsent(TypedJson.notesOf(fields), notes -> notes));
                rows.put(key.toString(), row);
                Matcher whole = POINTED_WHOLE.matcher(key.toString());
                if (whole.matches()) {
                    byWholeNumber.put(whole.group(1), row);
                }
                bytes += ROW_BYTES + key.length() + 2L * fields.json().length();
                if (bytes > HeapShare.part(4)) {
                    throw new IOException(
                            "its rows take over a quarter of the Java heap. Send the file to a stream and look up in that, or raise -Xmx in JAVA_OPTS.");
                }
            }
        }
        byWholeNumber.forEach(rows::putIfAbsent);
        return rows;
    }
}
