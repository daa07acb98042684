package io.headrace.storage;

import io.headrace.core.journal.ExpiredStreams;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Stores each stream's last expired record as JSON, so that a reader need not look into every segment's index. */
final class ExpiredFile {
    private ExpiredFile() {}

    static ExpiredStreams read(DataFolder data) throws IOException {
        Map<String, ExpiredStreams.LastExpired> streams = new TreeMap<>();
        try {
            StoredDocument.decode(data.expired().toString(), Files.readAllBytes(data.expired()))
                    .objects("streams")
                    .forEach(each -> streams.put(
                            each.text("stream"),
                            new ExpiredStreams.LastExpired(each.whole("seq"), each.whole("micros"))));
        } catch (NoSuchFileException none) {
            return new ExpiredStreams(Map.of());
        } catch (HeadraceException unreadable) {
            if (unreadable.code() == ErrorCode.FORMAT_TOO_NEW) {
                throw unreadable;
            }
            for (Segment segment : data.segments()) { // The indexes say the same.
                merge(SegmentIndex.read(segment), streams);
            }
        }
        return new ExpiredStreams(streams);
    }

    /** Adds the streams that have expired in an edition. Call it before a reader can see that edition. */
    static void add(SegmentIndex index, DataFolder data, Disk disk) throws IOException {
        if (index.expiredStreams().isEmpty()) {
            return;
        }
        Map<String, ExpiredStreams.LastExpired> streams =
                new TreeMap<>(read(data).byStream());
        merge(index, streams);
        List<Map<String, Object>> stored = streams.entrySet().stream()
                .map(each -> Documents.object(
                        "stream",
                        each.getKey(),
                        "seq",
                        each.getValue().seq(),
                        "micros",
                        each.getValue().micros()))
                .toList();
        ByteBuffer bytes = ByteBuffer.wrap(StoredDocument.encode(Documents.object("streams", stored)));
        disk.replace(data.expired(), file -> disk.write(file, bytes, 0), OwnerOnly.FILE);
    }

    private static void merge(@Nullable SegmentIndex index, Map<String, ExpiredStreams.LastExpired> streams) {
        if (index != null) {
            index.parts().stream()
                    .filter(SegmentIndex.StreamPart::isExpired)
                    .forEach(part -> streams.merge(
                            part.stream(),
                            new ExpiredStreams.LastExpired(part.lastSeq(), part.lastMicros()),
                            (known, found) -> found.seq() > known.seq() ? found : known));
        }
    }
}
