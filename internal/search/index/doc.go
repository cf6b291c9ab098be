// Package index is an in-memory BM25 index of titles and bodies, for Korean and English.
//
// Text is folded by NFKC and to lower case. Korean needs no dictionary: a word is indexed as its
// pairs of syllables and its first syllable, with one more pair across each space, so that a search
// is indifferent to particles and to spacing. Han and kana are treated alike. Other words are
// indexed by their English Snowball stem. Titles also get their initial consonants (초성).
//
// Removed documents leave no trace in scores, so every node ranks the same documents the same way.
package index
