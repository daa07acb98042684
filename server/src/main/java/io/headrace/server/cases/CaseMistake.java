package io.headrace.server.cases;

/** A case cannot run as it is written. */
final class CaseMistake extends RuntimeException {
    /** The place within the case, such as {@code input[2].at}. */
    final String key;

    CaseMistake(String key, String causeAndFix) {
        super(causeAndFix, null, false, false);
        this.key = key;
    }
}
