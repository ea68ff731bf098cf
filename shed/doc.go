// Package shed keeps a service at full capacity under overload.
package shed
