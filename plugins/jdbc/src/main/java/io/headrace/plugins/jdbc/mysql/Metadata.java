package io.headrace.plugins.jdbc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The optional part of a table map. Most of its lists have an entry for each column of some kind, and are taken in order. */
final class Metadata {
    private static final int SIGNS = 1;
    private static final int USUAL_CHARSET = 2;
    private static final int NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;
    private static final int KEY = 8;
    private static final int KEY_WITH_PREFIXES = 9;
    private static final int USUAL_LABEL_CHARSET = 10;

    private final Map<Integer, ByteBuffer> fields = new HashMap<>();
    private int numbers;
    private int texts;
    private int labelled;

    Metadata(ByteBuffer in) {
        while (in.hasRemaining()) {
            fields.put(in.get() & 0xFF, BinlogBytes.piece(in));
        }
    }

    boolean hasNames() {
        return fields.containsKey(NAMES);
    }

    String nextName() {
        return new String(BinlogBytes.piece(field(NAMES)).array(), UTF_8);
    }

    boolean nextIsUnsigned() {
        int index = numbers++;
        return index / Byte.SIZE < field(SIGNS).limit()
                && (field(SIGNS).get(index / Byte.SIZE) & (0x80 >> (index % Byte.SIZE))) != 0;
    }

    int nextCollation() {
        return collation(USUAL_CHARSET, texts++);
    }

    int nextLabelCollation() {
        return collation(USUAL_LABEL_CHARSET, labelled++);
    }

    List<byte[]> nextLabels(boolean ofSet) {
        ByteBuffer lists = field(ofSet ? SET_LABELS : ENUM_LABELS);
        return IntStream.range(0, BinlogBytes.packed(lists))
                .mapToObj(unused -> BinlogBytes.piece(lists).array())
                .toList();
    }

    BitSet keys() {
        BitSet keys = new BitSet();
        for (ByteBuffer plain = field(KEY); plain.hasRemaining(); ) {
            keys.set(BinlogBytes.packed(plain));
        }
        for (ByteBuffer pairs = field(KEY_WITH_PREFIXES); pairs.hasRemaining(); BinlogBytes.packed(pairs)) {
            keys.set(BinlogBytes.packed(pairs));
        }
        return keys;
    }

    /** Either a usual collation is given with its exceptions, or the next field has one for each column. */
    private int collation(int usual, int index) {
        if (!fields.containsKey(usual)) {
            return BinlogBytes.packed(field(usual + 1));
        }
        ByteBuffer in = field(usual).rewind();
        int collation = BinlogBytes.packed(in);
        while (in.hasRemaining()) {
            boolean isThis = BinlogBytes.packed(in) == index;
            int exception = BinlogBytes.packed(in);
            collation = isThis ? exception : collation;
        }
        return collation;
    }

    private ByteBuffer field(int code) {
        return fields.getOrDefault(code, ByteBuffer.allocate(0));
    }
}
