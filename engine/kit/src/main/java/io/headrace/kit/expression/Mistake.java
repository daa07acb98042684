package io.headrace.kit.expression;

import org.jspecify.annotations.Nullable;

/** What is wrong with an expression's text. */
final class Mistake extends RuntimeException {
    private final int offset;
    private final @Nullable String repair;
    private final boolean ofSyntax;

    /** {@code repair} is the whole text with this mistake mended, if that is clear. */
    Mistake(int offset, String causeAndFix, @Nullable String repair, boolean ofSyntax) {
        super(causeAndFix, null, false, false);
        this.offset = offset;
        this.repair = repair;
        this.ofSyntax = ofSyntax;
    }

    int offset() {
        return offset;
    }

    @Nullable
    String repair() {
        return repair;
    }

    /** False for a call that is well formed but whose arguments are wrong. */
    boolean isOfSyntax() {
        return ofSyntax;
    }
}
