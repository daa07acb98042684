package io.headrace.kit.format;

/** Text that a regular expression may read only so many characters of, so that no pattern can hang on it. */
public final class MeteredText implements CharSequence {
    /** Thrown by the read that passes the limit. */
    public static final class ReadsExhausted extends RuntimeException {
        private ReadsExhausted() {
            super(null, null, false, false);
        }
    }

    /** About 20 ms of backtracking. Counting reads rather than time gives the same verdict on every machine and in every replay. */
    private static final long FREE_READS = 5_000_000;

    /** An ordinary pattern reads each character a few times. */
    private static final int READS_PER_CHARACTER = 100;

    private final String text;
    private long readsLeft;

    public MeteredText(String text) {
        this.text = text;
        this.readsLeft = FREE_READS + (long) READS_PER_CHARACTER * text.length();
    }

    @Override
    public char charAt(int index) {
        if (--readsLeft < 0) {
            throw new ReadsExhausted();
        }
        return text.charAt(index);
    }

    @Override
    public int length() {
        return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return text.substring(start, end);
    }

    @Override
    public String toString() {
        return text;
    }
}
