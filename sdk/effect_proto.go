package sdk

import (
	"fmt"
	"strings"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// proto returns the effect as the protocol carries it.
func (e Effect) proto() *pluginv1.Effect {
	out := &pluginv1.Effect{}
	switch e.Kind {
	case KindRun:
		out.Kind = &pluginv1.Effect_Run{Run: &pluginv1.Program{
			Words: wordsProto(e.Words), Written: wordsProto(e.Written), Harmless: e.Harmless,
			CommandWords: uint32(max(e.CommandWords, 0)), RunsInput: e.RunsInput,
		}}
	case KindRead:
		out.Kind = &pluginv1.Effect_Read{Read: e.accessProto()}
	case KindWrite:
		out.Kind = &pluginv1.Effect_Write{Write: e.accessProto()}
	case KindConnect:
		out.Kind = &pluginv1.Effect_Connect{Connect: &pluginv1.Connect{Host: wire.Text(e.Host), Possible: e.Possible}}
	case KindUse:
		out.Kind = &pluginv1.Effect_Use{Use: &pluginv1.Use{}}
	case KindUnanalyzed:
		out.Kind = &pluginv1.Effect_Unanalyzed{Unanalyzed: &pluginv1.Unanalyzed{Reason: wire.Text(e.Reason)}}
	case KindEscalation:
		out.Kind = &pluginv1.Effect_Escalation{Escalation: &pluginv1.Escalation{Reason: wire.Text(e.Reason)}}
	default:
		return Unanalyzed(fmt.Sprintf("an effect of the unknown kind %q", e.Kind)).proto()
	}
	return out
}

// effectFromProto is the reverse of Effect.proto. An effect of an unknown
// kind is unanalyzed.
func effectFromProto(effect *pluginv1.Effect) Effect {
	switch kind := effect.GetKind().(type) {
	case *pluginv1.Effect_Run:
		return Effect{
			Kind:         KindRun,
			Words:        wordsFromProto(kind.Run.GetWords()),
			Written:      wordsFromProto(kind.Run.GetWritten()),
			Harmless:     kind.Run.GetHarmless(),
			CommandWords: int(kind.Run.GetCommandWords()),
			RunsInput:    kind.Run.GetRunsInput(),
		}
	case *pluginv1.Effect_Read:
		return accessFromProto(KindRead, kind.Read)
	case *pluginv1.Effect_Write:
		return accessFromProto(KindWrite, kind.Write)
	case *pluginv1.Effect_Connect:
		return Effect{Kind: KindConnect, Host: kind.Connect.GetHost(), Possible: kind.Connect.GetPossible()}
	case *pluginv1.Effect_Use:
		return Use()
	case *pluginv1.Effect_Unanalyzed:
		return Unanalyzed(kind.Unanalyzed.GetReason())
	case *pluginv1.Effect_Escalation:
		return Effect{Kind: KindEscalation, Reason: kind.Escalation.GetReason()}
	}
	return Unanalyzed("an effect of a kind that this version of errand does not know")
}

// proto returns the preview as the protocol carries it.
func (p Preview) proto() *pluginv1.Preview {
	if p == (Preview{}) {
		return nil
	}
	return &pluginv1.Preview{Title: wire.Text(p.Title), Body: []byte(p.Body), Format: wire.Text(string(p.Format))}
}

// previewFromProto is the reverse of Preview.proto.
func previewFromProto(p *pluginv1.Preview) Preview {
	return Preview{Title: p.GetTitle(), Body: string(p.GetBody()), Format: Format(p.GetFormat())}
}

func (p Plan) proto() *pluginv1.Plan {
	out := &pluginv1.Plan{
		NoEffect: p.NoEffect, Sandboxed: p.Sandboxed, Background: p.Background, ReadOnly: p.ReadOnly,
		Preview: p.Preview.proto(), Variables: wire.Bytes(p.Variables),
	}
	for _, effect := range p.Effects {
		out.Effects = append(out.Effects, effect.proto())
	}
	return out
}

func (e Effect) accessProto() *pluginv1.Access {
	return &pluginv1.Access{
		Path: []byte(e.Path), Tree: e.Tree, Possible: e.Possible,
		NoFollow: e.NoFollow, SkipHidden: e.SkipHidden, FollowLinks: e.FollowLinks,
		Listed: e.Listed, Files: []byte(strings.Join(e.Files, "\x00")),
	}
}

func accessFromProto(kind Kind, a *pluginv1.Access) Effect {
	effect := Effect{
		Kind: kind, Path: string(a.GetPath()), Tree: a.GetTree(), Possible: a.GetPossible(),
		NoFollow: a.GetNoFollow(), SkipHidden: a.GetSkipHidden(), FollowLinks: a.GetFollowLinks(),
		Listed: a.GetListed(),
	}
	if effect.Listed && len(a.GetFiles()) > 0 {
		effect.Files = strings.Split(string(a.GetFiles()), "\x00")
	}
	return effect
}

func wordsProto(words []Word) []*pluginv1.Word {
	var out []*pluginv1.Word
	for _, w := range words {
		out = append(out, &pluginv1.Word{
			Text: []byte(w.Text), Unknown: w.Unknown, Single: w.Single, Prefix: []byte(w.Prefix),
			FreeText: w.FreeText, FreeFrom: uint32(max(w.FreeFrom, 0)),
		})
	}
	return out
}

func wordsFromProto(words []*pluginv1.Word) []Word {
	var out []Word
	for _, w := range words {
		out = append(out, Word{
			Text: string(w.GetText()), Unknown: w.GetUnknown(), Single: w.GetSingle(), Prefix: string(w.GetPrefix()),
			FreeText: w.GetFreeText(), FreeFrom: int(w.GetFreeFrom()),
		})
	}
	return out
}
