package io.headrace.kit.expression;

import org.jspecify.annotations.Nullable;

/** What is wrong with an expression's text. */
final class Mistake extends RuntimeException {
    final int offset;

    /** The whole text with this mistake corrected, or null if the correction is not clear. */
    final @Nullable String repair;

    /** False for a call that is well formed but whose arguments are wrong. */
    final boolean isOfSyntax;

    Mistake(int offset, String causeAndFix, @Nullable String repair, boolean isOfSyntax) {
        super(causeAndFix, null, false, false);
        this.offset = offset;
        this.repair = repair;
        this.isOfSyntax = isOfSyntax;
    }
}
