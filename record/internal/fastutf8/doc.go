// Package fastutf8 checks UTF-8 with no branch on what the text holds, where the
// CPU allows. That pays on text that mixes ASCII with other letters.
package fastutf8
