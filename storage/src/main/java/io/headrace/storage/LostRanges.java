package io.headrace.storage;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The sequences that an operator has given up on, which readers pass over. They are stored as JSON. */
public record LostRanges(List<Range> ranges) {
    /** Both ends are included. */
    public record Range(long firstSeq, long lastSeq) {
        @Override
        public String toString() {
            return firstSeq + " to " + lastSeq;
        }
    }

    static LostRanges read(DataFolder data) throws IOException {
        try {
            StoredDocument stored = StoredDocument.decode(data.lost().toString(), Files.readAllBytes(data.lost()));
            return new LostRanges(stored.objects("ranges").stream()
                    .map(range -> new Range(range.whole("first"), range.whole("last")))
                    .toList());
        } catch (NoSuchFileException none) {
            return new LostRanges(List.of());
        } catch (HeadraceException unreadable) {
            if (unreadable.code() == ErrorCode.FORMAT_TOO_NEW) {
                throw unreadable;
            }
            return new LostRanges(List.of()); // The damage shows again, and the next repair writes this afresh.
        }
    }

    void write(DataFolder data, Disk disk) throws IOException {
        List<Map<String, Object>> stored = ranges.stream()
                .map(range -> Documents.object("first", range.firstSeq(), "last", range.lastSeq()))
                .toList();
        ByteBuffer bytes = ByteBuffer.wrap(StoredDocument.encode(Documents.object("ranges", stored)));
        disk.replace(data.lost(), file -> disk.write(file, bytes, 0), OwnerOnly.FILE);
        OwnerOnly.handOver(data.lost(), data);
    }

    boolean cover(long firstSeq, long lastSeq) {
        return ranges.stream().anyMatch(range -> range.firstSeq() <= firstSeq && lastSeq <= range.lastSeq());
    }

    /** These and some more, with neighbours joined. */
    LostRanges with(List<Range> more) {
        Deque<Range> joined = new ArrayDeque<>();
        for (Range next : Stream.concat(ranges.stream(), more.stream())
                .sorted(Comparator.comparingLong(Range::firstSeq))
                .toList()) {
            Range last = joined.peekLast();
            if (last != null && next.firstSeq() <= last.lastSeq() + 1) {
                joined.removeLast();
                joined.add(new Range(last.firstSeq(), Math.max(last.lastSeq(), next.lastSeq())));
            } else {
                joined.add(next);
            }
        }
        return new LostRanges(List.copyOf(joined));
    }
}
