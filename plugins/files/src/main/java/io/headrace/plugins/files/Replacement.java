package io.headrace.plugins.files;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.value.TextBuffer;
import io.headrace.plugins.files.Manifest.ManifestEntry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The files that hold records after a sequence, and for those that straddle it, the earlier lines to carry into new ones. */
final class Replacement {
    private static final int PIECE_BYTES = 256 << 10;

    /** What the index says of a straddling file. */
    private static final class Cut {
        long lines;
        long firstSeq;
        long lastKeptSeq;
        long lastSeq;
        long total;
        final long endSeq;

        Cut(long endSeq) {
            this.endSeq = endSeq;
        }
    }

    private final List<OutputFile> retired;
    private final Map<Long, Cut> cuts = new HashMap<>();

    Replacement(List<OutputFile> files, long afterSeq, SeqIndex index, long indexBytes) throws IOException {
        retired = files.stream()
                .filter(file -> file.name().lastSeq() > afterSeq)
                .distinct()
                .toList();
        retired.stream()
                .filter(file -> file.name().firstSeq() <= afterSeq)
                .forEach(file -> cuts.put(file.id(), new Cut(file.name().lastSeq())));
        index.read(indexBytes, cuts.keySet(), (id, seq) -> {
            Cut cut = requireNonNull(cuts.get(id));
            cut.firstSeq = cut.firstSeq == 0 ? seq : cut.firstSeq;
            cut.lastSeq = seq;
            cut.total += seq <= cut.endSeq ? 1 : 0;
            if (seq <= afterSeq) {
                cut.lines++;
                cut.lastKeptSeq = seq;
            }
        });
        for (OutputFile file : retired) {
            Cut cut = cuts.get(file.id());
            if (cut != null
                    && (cut.firstSeq != file.name().firstSeq()
                            || cut.lastSeq < file.name().lastSeq())) {
                throw new HeadraceException(
                        ErrorCode.FLOW_CONFLICT,
                        "%s cannot be cut at sequence %d, because it was moved or the index beside it is lost. Rewind to %d or earlier."
                                .formatted(file, afterSeq + 1, file.name().firstSeq()));
            }
        }
    }

    List<String> describe() {
        return retired.stream()
                .map(file -> {
                    Cut cut = cuts.get(file.id());
                    return "deletes " + file
                            + (cut == null
                                    ? ""
                                    : ", carrying its first " + cut.lines + " records into "
                                            + file.name().endingAt(cut.lastKeptSeq));
                })
                .toList();
    }

    /** Writes the carried files under temporary names, and returns the commit's entries: the old files, then the new. */
    List<ManifestEntry> prepare(Store store, Root root) throws IOException {
        List<ManifestEntry> entries = new ArrayList<>(retired.stream()
                .map(file -> new ManifestEntry(file, Manifest.State.RETIRED, 0, 0))
                .toList());
        List<OutputFile> straddling =
                retired.stream().filter(file -> cuts.containsKey(file.id())).toList();
        for (OutputFile file : straddling) {
            root.fetch(file);
        }
        store.announce(straddling);
        for (OutputFile file : straddling) {
            Cut cut = requireNonNull(cuts.get(file.id()));
            long length = file.name().isSpooled()
                    ? store.copyFirst(cut.lines, cut.total, file)
                    : carry(file, cut.lines, store, root.path());
            entries.add(new ManifestEntry(file.endingAt(cut.lastKeptSeq), Manifest.State.FINISHED, length, cut.lines));
        }
        return entries;
    }

    private static long carry(OutputFile file, long lines, Store store, Path root) throws IOException {
        Codec codec = Codec.of(file.name().extension());
        TextBuffer piece = new TextBuffer();
        TextBuffer scratch = new TextBuffer();
        long length = 0;
        try (InputStream raw = Files.newInputStream(file.finished(root));
                InputStream in = Codec.decompress(raw)) {
            for (long left = lines; left > 0; ) {
                byte[] bytes = in.readNBytes(PIECE_BYTES);
                if (bytes.length == 0) {
                    throw new IOException(
                            file.finished(root)
                                    + " has fewer lines than were written to it. Remove it, and the rewind goes on without it.");
                }
                int end = 0;
                while (end < bytes.length && left > 0) {
                    left -= bytes[end++] == '\n' ? 1 : 0;
                }
                length = store.append(file, length, codec.encode(piece.clear().append(bytes, 0, end), scratch));
            }
        }
        store.sync(file, length);
        return length;
    }
}
