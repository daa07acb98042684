package io.headrace.engine.value;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Passes one large array from flow to flow. Cursors such as {@link Value} refer to a record's array until they next move,
 * which keeps the array alive. When every flow reads a large record into the same array, their cursors keep one array
 * alive and not one each. The references here are weak, so the array is collected once no cursor refers to it.
 */
final class SharedArray {
    private static final WeakReference<byte[]> NONE = new WeakReference<>(null);
    private static final AtomicReference<WeakReference<byte[]>> FREE = new AtomicReference<>(NONE);

    /** Room for the small edits that stages make, which would otherwise copy the whole array. */
    private static final int SPARE_BYTES = 64 << 10;

    private WeakReference<byte[]> borrowed = NONE;

    /** An array with room for this many bytes. It may be the one that this object returned before. */
    byte[] borrow(int bytes) {
        byte[] array = borrowed.get();
        if (array == null) {
            array = FREE.getAndSet(NONE).get();
        }
        if (array == null || array.length < bytes) {
            array = new byte[bytes + SPARE_BYTES];
        }
        borrowed = new WeakReference<>(array);
        return array;
    }

    /** Lets another thread write to the borrowed array. */
    void giveBack() {
        if (borrowed.get() != null) {
            FREE.set(borrowed);
        }
        borrowed = NONE;
    }
}
